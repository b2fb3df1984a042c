caravan:
  label: Caravan insurance
  family: caravan
  source: R package ISLR, Caravan
  credit: Sentient Machine Research; P. van der Putten and M. van Someren
  positive: bought caravan insurance
  hash: '3f54a1405ce0a012'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.read_r_data
    package: ISLR
    item: Caravan
    target: Purchase
    positive: ['Yes']
