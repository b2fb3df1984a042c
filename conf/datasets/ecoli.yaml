ecoli:
  label: Ecoli
  family: ecoli
  source: UCI Machine Learning Repository, Ecoli
  credit: K. Nakai; donated by P. Horton
  positive: pp (periplasm)
  named_in_paper: false
  hash: 'a2d7f0c1e60c6f06'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: ecoli/ecoli.data.txt
    positive: [pp]
    separator: ' '
    columns: [name, mcg, gvh, lip, chg, aac, alm1, alm2, site]
    drop: [name]
