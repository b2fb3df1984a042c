red_wine_4:
  label: Red wine 4
  family: wine_quality
  source: UCI Machine Learning Repository, Wine Quality (KEEL's copy)
  credit: P. Cortez, A. Cerdeira, F. Almeida, T. Matos and J. Reis
  positive: quality 4
  hash: 'fc7f6dcfc3d87011'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: winequality-red-4/winequality-red-4.dat
    positive: [positive]
