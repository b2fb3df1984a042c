yeast_pox:
  label: Yeast POX
  family: yeast
  source: UCI Machine Learning Repository, Yeast
  credit: K. Nakai; donated by P. Horton
  positive: POX (peroxisome)
  hash: '3569ff9b8bcbb362'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: yeast/yeast.data.txt
    positive: [POX]
    separator: ' '
    columns: [name, mcg, gvh, alm, mit, erl, pox, vac, nuc, site]
    drop: [name]
