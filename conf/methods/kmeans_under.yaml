kmeans_under:
  label: K-means
  estimator: {_target_: imblearn.under_sampling.ClusterCentroids, voting: soft}
  max_rows: 20000
