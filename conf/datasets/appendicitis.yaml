appendicitis:
  label: Appendicitis
  family: appendicitis
  source: KEEL data set repository, Appendicitis
  credit: S. M. Weiss and C. A. Kulikowski
  positive: class 1, the smaller
  hash: '05c2274d1c5dba0d'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: appendicitis/appendicitis.dat
    positive: [1]
