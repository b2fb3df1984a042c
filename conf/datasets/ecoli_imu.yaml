ecoli_imu:
  label: Ecoli imU
  family: ecoli
  source: UCI Machine Learning Repository, Ecoli
  credit: K. Nakai; donated by P. Horton
  positive: imU (inner membrane, uncleavable signal)
  hash: '4478ec7791e59cb2'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: ecoli/ecoli.data.txt
    positive: [imU]
    separator: ' '
    columns: [name, mcg, gvh, lip, chg, aac, alm1, alm2, site]
    drop: [name]
