random_forest:
  label: Random forest
  estimator: {_target_: sklearn.ensemble.RandomForestClassifier}
