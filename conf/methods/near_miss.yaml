near_miss:
  label: NearMiss
  estimator: {_target_: imbench.methods.CappedNearMiss, version: 1, n_neighbors: 3}
  max_rows: 100000
