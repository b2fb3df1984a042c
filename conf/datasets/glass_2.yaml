glass_2:
  label: Glass 2
  family: glass
  source: UCI Machine Learning Repository, Glass Identification
  credit: B. German; donated by V. Spiehler
  positive: type 2 (other building windows)
  hash: '13fc4de6fd890a7b'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: glass/glass.data.txt
    positive: [2]
    columns: [id, RI, Na, Mg, Al, Si, K, Ca, Ba, Fe, type]
    drop: [id]
