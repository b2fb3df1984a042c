pima:
  label: Pima
  family: pima
  source: UCI Machine Learning Repository, Pima Indians Diabetes (KEEL's copy)
  credit: National Institute of Diabetes and Digestive and Kidney Diseases; donated by V. Sigillito
  positive: has diabetes
  hash: 'b920ae812b6c2e1f'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: pima/pima.dat
    positive: [positive]
