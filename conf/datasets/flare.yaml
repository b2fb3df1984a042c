flare:
  label: Solar flare
  family: flare
  source: UCI Machine Learning Repository, Solar Flare (KEEL's copy)
  credit: donated by G. Bradshaw
  positive: Zurich class F
  hash: '832da504964ab9ce'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: flare/flare.dat
    positive: [F]
