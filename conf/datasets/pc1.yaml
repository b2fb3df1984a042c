pc1:
  label: PC1
  family: nasa
  source: PROMISE Software Engineering Repository, PC1
  credit: NASA Metrics Data Program; donated by T. Menzies
  positive: module with defects
  hash: 'd7567bf75777bdce'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: pc1/pc1.arff
    positive: ['true']
    skip_rows: 2
