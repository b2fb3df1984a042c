chess_multi:
  label: Chess (all depths)
  family: chess
  source: UCI Machine Learning Repository, Chess (King-Rook vs. King) (KEEL's copy)
  credit: M. Bain and A. van Hoff
  hash: 'ccb9d37739304f3d'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: kr-vs-k/kr-vs-k.dat
