mammographic:
  label: Mammographic mass
  family: mammographic
  source: UCI Machine Learning Repository, Mammographic Mass (KEEL's copy)
  credit: R. Schulz-Wendtland; described by M. Elter, R. Schulz-Wendtland and T. Wittenberg
  positive: malignant
  hash: '03c533c103cb8a7a'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: mammographic/mammographic.dat
    positive: [1]
    drop: [BI-RADS]
