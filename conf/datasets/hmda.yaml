hmda:
  label: Boston mortgages
  family: hmda
  source: R package AER, HMDA
  credit: A. Munnell, G. Tootell, L. Browne and J. McEneaney
  positive: mortgage denied
  note: Whether mortgage insurance was denied is part of the same decision, and is left out.
  hash: 'd1e83d5dd261501c'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.read_r_data
    package: AER
    item: HMDA
    target: deny
    positive: ['yes']
    drop: [insurance]
