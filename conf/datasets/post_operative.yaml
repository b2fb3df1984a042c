post_operative:
  label: Post-operative
  family: post_operative
  source: UCI Machine Learning Repository, Post-Operative Patient (KEEL's copy)
  credit: S. Summers and L. Woolery
  positive: sent home
  hash: '4c110781a65ba9bc'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: post-operative/post-operative.dat
    positive: [S]
