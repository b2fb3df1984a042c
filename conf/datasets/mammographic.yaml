mammographic:
  label: Mammographic mass
  family: mammographic
  source: UCI Machine Learning Repository, Mammographic Mass (KEEL's copy)
  credit: M. Elter and R. Schulz-Wendtland
  positive: malignant
  hash: '03c533c103cb8a7a'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: mammographic/mammographic.dat
    positive: [1]
    drop: [BI-RADS]
