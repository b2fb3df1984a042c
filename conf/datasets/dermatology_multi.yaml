dermatology_multi:
  label: Dermatology (all diseases)
  family: dermatology
  source: UCI Machine Learning Repository, Dermatology (KEEL's copy)
  credit: N. Ilter and H. A. Guvenir
  hash: 'b96f3fbf4719b268'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: dermatology/dermatology.dat
