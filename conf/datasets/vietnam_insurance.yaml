vietnam_insurance:
  label: Vietnam insurance
  family: vietnam_insurance
  source: R package Ecdat, VietNamI
  credit: World Bank Living Standards Survey; A. C. Cameron and P. K. Trivedi
  positive: has health insurance
  note: The members of a household share its expenditure, so the people of one commune form a group.
  hash: '71d8da922fc9008f'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.read_r_data
    package: Ecdat
    item: VietNamI
    target: insurance
    positive: [1]
    group: commune
