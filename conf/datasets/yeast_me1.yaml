yeast_me1:
  label: Yeast ME1
  family: yeast
  source: UCI Machine Learning Repository, Yeast
  credit: K. Nakai; donated by P. Horton
  positive: ME1 (membrane protein, cleaved signal)
  hash: '2603cf6b803b3fba'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: yeast/yeast.data.txt
    positive: [ME1]
    separator: ' '
    columns: [name, mcg, gvh, alm, mit, erl, pox, vac, nuc, site]
    drop: [name]
