white_wine_3_vs_7:
  label: White wine 3 vs 7
  family: wine_quality
  source: UCI Machine Learning Repository, Wine Quality (KEEL's copy)
  credit: P. Cortez, A. Cerdeira, F. Almeida, T. Matos and J. Reis
  positive: quality 3, against 7
  hash: 'dcd27792ec974f41'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: winequality-white-3_vs_7/winequality-white-3_vs_7.dat
    positive: [positive]
