vehicle_opel:
  label: Vehicle opel
  family: vehicle
  source: UCI Machine Learning Repository, Statlog (Vehicle Silhouettes)
  credit: P. Mowforth and B. Shepherd, Turing Institute, Glasgow
  positive: opel
  hash: '884b6ad109e4ae21'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: vehicle/xa?.dat.txt
    positive: [opel]
    separator: ' '
    columns: [compactness, circularity, distance_circularity, radius_ratio, axis_aspect_ratio, max_length_aspect_ratio,
      scatter_ratio, elongatedness, axis_rectangularity, max_length_rectangularity, major_variance,
      minor_variance, gyration_radius, major_skewness, minor_skewness, minor_kurtosis, major_kurtosis,
      hollows_ratio, vehicle]
