splice_multi:
  label: Splice junction (all classes)
  family: splice
  source: UCI Machine Learning Repository, Molecular Biology (Splice-junction Gene Sequences)
    (KEEL's copy)
  credit: GenBank; donated by G. Towell, M. Noordewier and J. Shavlik
  hash: '3631954057c05efb'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: splice/splice.dat
