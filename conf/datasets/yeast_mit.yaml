yeast_mit:
  label: Yeast MIT
  family: yeast
  source: UCI Machine Learning Repository, Yeast
  credit: K. Nakai; donated by P. Horton
  positive: MIT (mitochondria)
  hash: '43ee478d497cffad'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: yeast/yeast.data.txt
    positive: [MIT]
    separator: ' '
    columns: [name, mcg, gvh, alm, mit, erl, pox, vac, nuc, site]
    drop: [name]
