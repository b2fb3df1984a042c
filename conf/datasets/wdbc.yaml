wdbc:
  label: Breast cancer (diagnostic)
  family: wdbc
  source: UCI Machine Learning Repository, Breast Cancer Wisconsin (Diagnostic) (KEEL's copy)
  credit: W. Wolberg, W. N. Street and O. Mangasarian
  positive: malignant
  hash: '53d9352dab90c0ed'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: wdbc/wdbc.dat
    positive: [M]
