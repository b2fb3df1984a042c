wisconsin:
  label: Breast cancer (original)
  family: wisconsin
  source: UCI Machine Learning Repository, Breast Cancer Wisconsin (Original) (KEEL's copy)
  credit: W. Wolberg
  positive: malignant
  hash: 'e75cdbc0af3c0549'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: wisconsin/wisconsin.dat
    positive: [positive]
