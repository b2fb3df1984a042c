toy_b:
  label: Toy B
  family: toy_b
  source: Data set B of Douzas, Bacao and Last (2018), read off their published plot to the nearest
    0.05, so not their exact values
  credit: G. Douzas, F. Bacao and F. Last
  positive: minority
  hash: '2d676a5871d70b50'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: toy_b.csv
    positive: [minority]
    package: imbench.datasets
    skip_rows: 1
    columns: [x, y, class]
