glass:
  label: Glass
  family: glass
  source: UCI Machine Learning Repository, Glass Identification
  credit: B. German; donated by V. Spiehler
  positive: type 1 (float-processed building windows)
  named_in_paper: true
  hash: 'b4ed9360e09237cc'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: glass/glass.data.txt
    positive: [1]
    columns: [id, RI, Na, Mg, Al, Si, K, Ca, Ba, Fe, type]
    drop: [id]
