stackoverflow:
  label: Stack Overflow
  family: stackoverflow
  source: R package modeldata, stackoverflow
  credit: Stack Overflow Developer Survey; J. Silge
  positive: works remotely
  hash: '10690bb7b5c98a2e'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.read_r_data
    package: modeldata
    item: stackoverflow
    target: Remote
    positive: [Remote]
