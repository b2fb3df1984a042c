thyroid_hypo:
  label: Thyroid hypo
  family: new_thyroid
  source: UCI Machine Learning Repository, Thyroid Disease (new-thyroid) (KEEL's copy)
  credit: D. Coomans
  positive: hypothyroid
  hash: '2cdd7092903a27c6'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: newthyroid/newthyroid.dat
    positive: [3]
