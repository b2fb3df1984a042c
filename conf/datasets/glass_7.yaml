glass_7:
  label: Glass 7
  family: glass
  source: UCI Machine Learning Repository, Glass Identification
  credit: B. German; donated by V. Spiehler
  positive: type 7 (headlamps)
  hash: 'f0d6161bdd787703'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: glass/glass.data.txt
    positive: [7]
    columns: [id, RI, Na, Mg, Al, Si, K, Ca, Ba, Fe, type]
    drop: [id]
