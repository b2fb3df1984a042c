wine_multi:
  label: Wine (all cultivars)
  family: wine
  source: UCI Machine Learning Repository, Wine
  credit: M. Forina and others; donated by S. Aeberhard
  hash: 'd7da40550f7adf9b'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: wine_data.csv
    package: sklearn
    skip_rows: 1
    columns: [alcohol, malic_acid, ash, ash_alkalinity, magnesium, phenols, flavanoids,
      nonflavanoid_phenols, proanthocyanins, colour_intensity, hue, od280_od315, proline, cultivar]
