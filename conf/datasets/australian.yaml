australian:
  label: Australian credit
  family: australian
  source: UCI Machine Learning Repository, Statlog (Australian Credit Approval) (KEEL's copy)
  credit: J. R. Quinlan
  positive: class 1, the smaller
  hash: '73154bc17e886a9b'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: australian/australian.dat
    positive: [1]
    drop: [A2, A3, A7]
