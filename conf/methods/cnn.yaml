cnn:
  label: CNN
  estimator: {_target_: imblearn.under_sampling.CondensedNearestNeighbour}
  max_rows: 5000
