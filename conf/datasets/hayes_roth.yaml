hayes_roth:
  label: Hayes-Roth
  family: hayes_roth
  source: UCI Machine Learning Repository, Hayes-Roth (KEEL's copy)
  credit: B. Hayes-Roth and F. Hayes-Roth
  positive: class 3
  hash: 'efb6189de7221f9a'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: hayes-roth/hayes-roth.dat
    positive: [3]
