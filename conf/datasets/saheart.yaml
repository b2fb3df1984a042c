saheart:
  label: South African heart
  family: saheart
  source: KEEL data set repository, South African Heart
  credit: J. Rousseauw and others
  positive: coronary heart disease
  hash: '3346753578180a0f'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: saheart/saheart.dat
    positive: [1]
