spectf:
  label: SPECTF heart
  family: spectf
  source: UCI Machine Learning Repository, SPECTF Heart (KEEL's copy)
  credit: K. Cios, L. Kurgan and L. Goodenday
  positive: normal
  hash: '46acc6cf116aa036'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: spectfheart/spectfheart.dat
    positive: [0]
