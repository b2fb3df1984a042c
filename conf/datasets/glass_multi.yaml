glass_multi:
  label: Glass (all types)
  family: glass
  source: UCI Machine Learning Repository, Glass Identification
  credit: B. German; donated by V. Spiehler
  hash: '82147fe176c2a4fe'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: glass/glass.data.txt
    columns: [id, RI, Na, Mg, Al, Si, K, Ca, Ba, Fe, type]
    drop: [id]
