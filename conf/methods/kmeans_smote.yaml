kmeans_smote:
  label: K-means SMOTE
  estimator: {_target_: imbench.methods.SearchingKMeansSMOTE}
