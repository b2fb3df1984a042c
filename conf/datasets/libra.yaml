libra:
  label: Libra
  family: libra
  source: UCI Machine Learning Repository, Libras Movement (KEEL's copy)
  credit: D. B. Dias, S. M. Peres and H. H. Biscaro
  positive: movements 1-3
  named_in_paper: true
  hash: '1a7daac3489a383b'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: movement_libras/movement_libras.dat
    positive: [1, 2, 3]
