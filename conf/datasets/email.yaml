email:
  label: Email spam
  family: email
  source: R package openintro, email
  credit: D. Diez
  positive: spam
  note: The time of sending, which nearly identifies a message, is left out.
  hash: 'f691f85d3a1c34a3'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.read_r_data
    package: openintro
    item: email
    target: spam
    positive: [1]
    drop: [time]
