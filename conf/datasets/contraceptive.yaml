contraceptive:
  label: Contraceptive
  family: contraceptive
  source: UCI Machine Learning Repository, Contraceptive Method Choice (KEEL's copy)
  credit: T.-S. Lim
  positive: long-term method
  hash: '623acc42144238e8'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: contraceptive/contraceptive.dat
    positive: [2]
