splice:
  label: Splice junction
  family: splice
  source: UCI Machine Learning Repository, Molecular Biology (Splice-junction Gene Sequences) (KEEL's
    copy)
  credit: GenBank; donated by G. Towell, M. Noordewier and J. Shavlik
  positive: exon-intron boundary
  hash: '1970b603fa0eb6c8'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: splice/splice.dat
    positive: [EI]
