ionosphere:
  label: Ionosphere
  family: ionosphere
  source: UCI Machine Learning Repository, Ionosphere (KEEL's copy)
  credit: Space Physics Group, Johns Hopkins University; donated by V. Sigillito
  positive: bad radar return
  hash: '75fd62cc08322ba8'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: ionosphere/ionosphere.dat
    positive: [b]
