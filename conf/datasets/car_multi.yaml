car_multi:
  label: Car (all classes)
  family: car
  source: UCI Machine Learning Repository, Car Evaluation (KEEL's copy)
  credit: M. Bohanec; donated by M. Bohanec and B. Zupan
  hash: 'a4e5762cb8821d59'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: car/car.dat
