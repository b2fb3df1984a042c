satimage_multi:
  label: Satellite image (all classes)
  family: satimage
  source: UCI Machine Learning Repository, Statlog (Landsat Satellite)
  credit: provided by A. Srinivasan
  hash: '28c72384faf8cc80'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: satimage/sat.t??.txt
    separator: ' '
