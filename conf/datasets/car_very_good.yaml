car_very_good:
  label: Car very good
  family: car
  source: UCI Machine Learning Repository, Car Evaluation (KEEL's copy)
  credit: M. Bohanec; donated by M. Bohanec and B. Zupan
  positive: very good
  hash: 'ca65830916167e0e'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: car/car.dat
    positive: [vgood]
