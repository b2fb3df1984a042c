arrests:
  label: Toronto arrests
  family: arrests
  source: R package carData, Arrests
  credit: provided by M. Friendly
  positive: not released with a summons
  hash: '5838f70925f9bb4f'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.read_r_data
    package: carData
    item: Arrests
    target: released
    positive: ['No']
