lending_club:
  label: Lending Club
  family: lending_club
  source: R package modeldata, lending_club
  credit: Lending Club
  positive: loan late or in default
  hash: '64119d3d2dae6a78'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.read_r_data
    package: modeldata
    item: lending_club
    target: Class
    positive: [bad]
