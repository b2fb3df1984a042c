thyroid_hyper:
  label: Thyroid hyper
  family: new_thyroid
  source: UCI Machine Learning Repository, Thyroid Disease (new-thyroid) (KEEL's copy)
  credit: D. Coomans
  positive: hyperthyroid
  hash: '929c80f9fe3ff00b'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: newthyroid/newthyroid.dat
    positive: [2]
