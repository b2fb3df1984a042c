poker_8_9_vs_6:
  label: Poker 8-9 vs 6
  family: poker
  source: UCI Machine Learning Repository, Poker Hand (KEEL's copy)
  credit: R. Cattral and F. Oppacher
  positive: straight or royal flush, against full house
  hash: '27540b23b11f9d1b'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: poker-8-9_vs_6/poker-8-9_vs_6.dat
    positive: [positive]
