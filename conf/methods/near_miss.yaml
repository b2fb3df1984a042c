near_miss:
  label: NearMiss
  estimator: {_target_: imblearn.under_sampling.NearMiss, version: 1, n_neighbors: 3}
  max_rows: 100000
