glass_3:
  label: Glass 3
  family: glass
  source: UCI Machine Learning Repository, Glass Identification
  credit: B. German; donated by V. Spiehler
  positive: type 3 (vehicle windows)
  hash: 'd38549d6a5bbf4f2'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: glass/glass.data.txt
    positive: [3]
    columns: [id, RI, Na, Mg, Al, Si, K, Ca, Ba, Fe, type]
    drop: [id]
