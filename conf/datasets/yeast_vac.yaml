yeast_vac:
  label: Yeast VAC
  family: yeast
  source: UCI Machine Learning Repository, Yeast
  credit: K. Nakai; donated by P. Horton
  positive: VAC (vacuole)
  hash: '9213e8ddcfed666e'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: yeast/yeast.data.txt
    positive: [VAC]
    separator: ' '
    columns: [name, mcg, gvh, alm, mit, erl, pox, vac, nuc, site]
    drop: [name]
