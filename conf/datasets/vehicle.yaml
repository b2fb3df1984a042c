vehicle:
  label: Vehicle
  family: vehicle
  source: UCI Machine Learning Repository, Statlog (Vehicle Silhouettes)
  credit: P. Mowforth and B. Shepherd, Turing Institute, Glasgow
  positive: van
  named_in_paper: false
  hash: '101cbeed36b9d3a5'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: vehicle/xa?.dat.txt
    positive: [van]
    separator: ' '
    columns: [compactness, circularity, distance_circularity, radius_ratio, axis_aspect_ratio, max_length_aspect_ratio,
      scatter_ratio, elongatedness, axis_rectangularity, max_length_rectangularity, major_variance,
      minor_variance, gyration_radius, major_skewness, minor_skewness, minor_kurtosis, major_kurtosis,
      hollows_ratio, vehicle]
