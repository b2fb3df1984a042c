cleveland_multi:
  label: Cleveland heart (grades)
  family: cleveland
  source: UCI Machine Learning Repository, Heart Disease (Cleveland) (KEEL's copy)
  credit: R. Detrano, Cleveland Clinic Foundation
  hash: '5fa76c90f3e11b98'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: cleveland/cleveland.dat
