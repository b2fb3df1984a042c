balance_multi:
  label: Balance scale (all classes)
  family: balance
  source: UCI Machine Learning Repository, Balance Scale (KEEL's copy)
  credit: after experiments by R. S. Siegler; donated by T. Hume
  hash: 'b9637a33c662cadd'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: balance/balance.dat
