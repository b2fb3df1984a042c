cleveland:
  label: Cleveland heart
  family: cleveland
  source: UCI Machine Learning Repository, Heart Disease (Cleveland) (KEEL's copy)
  credit: R. Detrano, Cleveland Clinic Foundation
  positive: disease of grade 3 or 4
  hash: 'e40f356aa772f8c4'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: cleveland/cleveland.dat
    positive: [3, 4]
