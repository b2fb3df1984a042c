chess_3_vs_11:
  label: Chess 3 vs 11
  family: chess
  source: UCI Machine Learning Repository, Chess (King-Rook vs. King) (KEEL's copy)
  credit: M. Bain and A. van Hoff
  positive: won in three moves, against eleven
  hash: '9c771c2a5967cb1c'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: kr-vs-k/kr-vs-k.dat
    positive: [three]
    negative: [eleven]
