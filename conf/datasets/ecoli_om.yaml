ecoli_om:
  label: Ecoli om
  family: ecoli
  source: UCI Machine Learning Repository, Ecoli
  credit: K. Nakai; donated by P. Horton
  positive: om (outer membrane)
  hash: 'b0ddcacd5969171d'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: ecoli/ecoli.data.txt
    positive: [om]
    separator: ' '
    columns: [name, mcg, gvh, lip, chg, aac, alm1, alm2, site]
    drop: [name]
