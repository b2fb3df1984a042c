chess_0_1_vs_draw:
  label: Chess 0-1 vs draw
  family: chess
  source: UCI Machine Learning Repository, Chess (King-Rook vs. King) (KEEL's copy)
  credit: M. Bain and A. van Hoff
  positive: won in at most one move, against drawn
  hash: 'c009c244128ef7a5'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: kr-vs-k/kr-vs-k.dat
    positive: [zero, one]
    negative: [draw]
