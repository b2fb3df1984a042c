yeast_nuc:
  label: Yeast NUC
  family: yeast
  source: UCI Machine Learning Repository, Yeast
  credit: K. Nakai; donated by P. Horton
  positive: NUC (nucleus)
  hash: 'd99c7b013b1a750b'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: yeast/yeast.data.txt
    positive: [NUC]
    separator: ' '
    columns: [name, mcg, gvh, alm, mit, erl, pox, vac, nuc, site]
    drop: [name]
