vowel:
  label: Vowel
  family: vowel
  source: UCI Machine Learning Repository, Connectionist Bench (Vowel Recognition) (KEEL's copy)
  credit: D. Deterding, M. Niranjan and T. Robinson
  positive: vowel 0
  hash: 'c9fc01c8cd642141'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: vowel/vowel.dat
    positive: [0]
    group: SpeakerNumber
    drop: [TT]
