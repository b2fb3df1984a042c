ecoli_multi:
  label: Ecoli (sites)
  family: ecoli
  source: UCI Machine Learning Repository, Ecoli
  credit: K. Nakai; donated by P. Horton
  note: The sites imL (2 rows), imS (2) and omL (5) are too small for the folds, and are left out.
  hash: 'e8de88202a3c7dd0'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: ecoli/ecoli.data.txt
    separator: ' '
    columns: [name, mcg, gvh, lip, chg, aac, alm1, alm2, site]
    drop: [name]
    drop_labels: [imL, imS, omL]
