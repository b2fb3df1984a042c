dermatology:
  label: Dermatology
  family: dermatology
  source: UCI Machine Learning Repository, Dermatology (KEEL's copy)
  credit: N. Ilter and H. A. Guvenir
  positive: class 4 (pityriasis rosea)
  hash: 'b983172533a81575'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: dermatology/dermatology.dat
    positive: [4]
