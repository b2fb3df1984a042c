poker_8_9_vs_5:
  label: Poker 8-9 vs 5
  family: poker
  source: UCI Machine Learning Repository, Poker Hand (KEEL's copy)
  credit: R. Cattral and F. Oppacher
  positive: straight or royal flush, against flush
  hash: 'e08d27804888c924'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: poker-8-9_vs_5/poker-8-9_vs_5.dat
    positive: [positive]
