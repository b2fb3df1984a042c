haberman:
  label: Haberman
  family: haberman
  source: UCI Machine Learning Repository, Haberman's Survival (KEEL's copy)
  credit: donated by T.-S. Lim
  positive: died within five years
  named_in_paper: false
  hash: 'b928b41cbfa442fc'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: haberman/haberman.dat
    positive: [positive]
