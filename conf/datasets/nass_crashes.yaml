nass_crashes:
  label: NASS crashes
  family: nass_crashes
  source: R package DAAG, nassCDS
  credit: US National Highway Traffic Safety Administration; M. Meyer and T. Finney
  positive: occupant died
  note: The injury's severity and the sampling weight, which depends on the outcome, are left out.
    The people in one crash form a group.
  hash: 'ffae22c04972d366'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.nass_crashes
    drop: [injSeverity, weight]
