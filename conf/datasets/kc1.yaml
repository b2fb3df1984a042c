kc1:
  label: KC1
  family: nasa
  source: PROMISE Software Engineering Repository, KC1
  credit: NASA Metrics Data Program; donated by T. Menzies
  positive: module with defects
  hash: '32cf1f5417543711'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: kc1/kc1.arff.txt
    positive: ['true']
    skip_rows: 2
