red_wine_8_vs_6_7:
  label: Red wine 8 vs 6-7
  family: wine_quality
  source: UCI Machine Learning Repository, Wine Quality (KEEL's copy)
  credit: P. Cortez, A. Cerdeira, F. Almeida, T. Matos and J. Reis
  positive: quality 8, against 6 and 7
  hash: '5980b078a39f8a4c'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: winequality-red-8_vs_6-7/winequality-red-8_vs_6-7.dat
    positive: [positive]
