ecoli_im:
  label: Ecoli im
  family: ecoli
  source: UCI Machine Learning Repository, Ecoli
  credit: K. Nakai; donated by P. Horton
  positive: im (inner membrane, no signal sequence)
  hash: 'dad8a46b7d39b0b3'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: ecoli/ecoli.data.txt
    positive: [im]
    separator: ' '
    columns: [name, mcg, gvh, lip, chg, aac, alm1, alm2, site]
    drop: [name]
