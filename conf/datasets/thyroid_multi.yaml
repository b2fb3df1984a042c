thyroid_multi:
  label: Thyroid (all classes)
  family: new_thyroid
  source: UCI Machine Learning Repository, Thyroid Disease (new-thyroid) (KEEL's copy)
  credit: D. Coomans
  hash: '32c37fcfd0e54732'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: newthyroid/newthyroid.dat
