nursery:
  label: Nursery
  family: nursery
  source: UCI Machine Learning Repository, Nursery (KEEL's copy)
  credit: V. Rajkovic and others; donated by M. Bohanec and B. Zupan
  positive: very much recommended
  hash: '3243cd2126a14803'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: nursery/nursery.dat
    positive: [very_recom]
