car_good:
  label: Car good
  family: car
  source: UCI Machine Learning Repository, Car Evaluation (KEEL's copy)
  credit: M. Bohanec; donated by M. Bohanec and B. Zupan
  positive: good
  hash: '2649f0d107b9730c'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: car/car.dat
    positive: [good]
