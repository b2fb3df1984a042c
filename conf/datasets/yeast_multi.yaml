yeast_multi:
  label: Yeast (sites)
  family: yeast
  source: UCI Machine Learning Repository, Yeast
  credit: K. Nakai; donated by P. Horton
  note: The site ERL (5 rows) is too small for the folds, and is left out.
  hash: 'b777a2b44efddde1'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: yeast/yeast.data.txt
    separator: ' '
    columns: [name, mcg, gvh, alm, mit, erl, pox, vac, nuc, site]
    drop: [name]
    drop_labels: [ERL]
