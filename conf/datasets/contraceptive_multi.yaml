contraceptive_multi:
  label: Contraceptive (all methods)
  family: contraceptive
  source: UCI Machine Learning Repository, Contraceptive Method Choice (KEEL's copy)
  credit: T.-S. Lim
  hash: 'eafbc514ce093c16'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: contraceptive/contraceptive.dat
