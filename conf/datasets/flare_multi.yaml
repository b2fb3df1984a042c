flare_multi:
  label: Solar flare (all classes)
  family: flare
  source: UCI Machine Learning Repository, Solar Flare (KEEL's copy)
  credit: donated by G. Bradshaw
  hash: 'b65fe2d267edecb2'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: flare/flare.dat
