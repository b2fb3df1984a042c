hayes_roth_multi:
  label: Hayes-Roth (all classes)
  family: hayes_roth
  source: UCI Machine Learning Repository, Hayes-Roth (KEEL's copy)
  credit: B. Hayes-Roth and F. Hayes-Roth
  hash: '8dc86a8ba2322a07'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: hayes-roth/hayes-roth.dat
