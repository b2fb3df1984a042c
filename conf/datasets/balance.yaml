balance:
  label: Balance scale
  family: balance
  source: UCI Machine Learning Repository, Balance Scale (KEEL's copy)
  credit: after experiments by R. S. Siegler; donated by T. Hume
  positive: balanced
  hash: 'd40b8925abbccb64'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: balance/balance.dat
    positive: [B]
