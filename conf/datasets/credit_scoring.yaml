credit_scoring:
  label: Credit scoring
  family: credit_scoring
  source: R package modeldata, credit_data
  credit: provided by L. A. Belanche and G. Sanchez
  positive: bad credit status
  hash: '4cf080004e85d0ff'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.read_r_data
    package: modeldata
    item: credit_data
    target: Status
    positive: [bad]
