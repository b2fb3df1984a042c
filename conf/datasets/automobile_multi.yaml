automobile_multi:
  label: Automobile (ratings)
  family: automobile
  source: UCI Machine Learning Repository, Automobile (KEEL's copy)
  credit: J. Schlimmer
  note: The 3 cars rated -2 are too few for the folds, and are merged with those rated -1.
  hash: '5c167973114f2d82'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: automobile/automobile.dat
    merge_labels:
      -1: [-2, -1]
