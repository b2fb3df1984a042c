cm1:
  label: CM1
  family: nasa
  source: PROMISE Software Engineering Repository, CM1
  credit: NASA Metrics Data Program; donated by T. Menzies
  positive: module with defects
  hash: 'f2a29ed8dac4f204'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: cm1/cm1.arff.txt
    positive: ['true']
    skip_rows: 2
