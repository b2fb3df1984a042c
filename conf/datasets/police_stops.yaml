police_stops:
  label: Minneapolis stops
  family: police_stops
  source: R package carData, MplsStops
  credit: Minneapolis Police Department
  positive: person searched
  note: Stops with no record of whether there was a search are left out. So are the identifier, the
    time stamp, the stop's other outcomes, the race as determined afterwards, the way of recording
    (now constant) and the neighbourhood (which the coordinates give).
  hash: 'ce8a2ed961a8d0e4'
  loader:
    _target_: imbench.datasets.catalogue.r_packages.read_r_data
    package: carData
    item: MplsStops
    target: personSearch
    positive: ['YES']
    drop: [idNum, date, citationIssued, vehicleSearch, race, MDC, neighborhood]
