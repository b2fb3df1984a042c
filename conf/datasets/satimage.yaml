satimage:
  label: Satellite image
  family: satimage
  source: UCI Machine Learning Repository, Statlog (Landsat Satellite)
  credit: provided by A. Srinivasan
  positive: class 4 (damp grey soil)
  hash: 'e9d7a65f69a5f69d'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: satimage/sat.t??.txt
    positive: [4]
    separator: ' '
