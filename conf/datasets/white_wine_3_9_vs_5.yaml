white_wine_3_9_vs_5:
  label: White wine 3, 9 vs 5
  family: wine_quality
  source: UCI Machine Learning Repository, Wine Quality (KEEL's copy)
  credit: P. Cortez, A. Cerdeira, F. Almeida, T. Matos and J. Reis
  positive: quality 3 or 9, against 5
  hash: '5ed61aafc4b0dbac'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: winequality-white-3-9_vs_5/winequality-white-3-9_vs_5.dat
    positive: [positive]
