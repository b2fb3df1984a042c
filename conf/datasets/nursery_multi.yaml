nursery_multi:
  label: Nursery (ranks)
  family: nursery
  source: UCI Machine Learning Repository, Nursery (KEEL's copy)
  credit: V. Rajkovic and others; donated by M. Bohanec and B. Zupan
  note: The class recommend (2 rows) is too small for the folds, and is left out.
  hash: 'ba2b5e3388cf90aa'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: nursery/nursery.dat
    drop_labels: [recommend]
