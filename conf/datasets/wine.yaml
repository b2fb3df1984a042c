wine:
  label: Wine
  family: wine
  source: UCI Machine Learning Repository, Wine
  credit: M. Forina and others; donated by S. Aeberhard
  positive: cultivar 2
  named_in_paper: true
  hash: '20de7dddec8f02e7'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: wine_data.csv
    positive: [1]
    package: sklearn
    skip_rows: 1
    columns: [alcohol, malic_acid, ash, ash_alkalinity, magnesium, phenols, flavanoids, nonflavanoid_phenols,
      proanthocyanins, colour_intensity, hue, od280_od315, proline, cultivar]
