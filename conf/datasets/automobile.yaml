automobile:
  label: Automobile
  family: automobile
  source: UCI Machine Learning Repository, Automobile (KEEL's copy)
  credit: J. Schlimmer
  positive: safer than its price suggests (rating below 0)
  hash: 'f0ad7a86a503fa6f'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: automobile/automobile.dat
    positive: [-2, -1]
