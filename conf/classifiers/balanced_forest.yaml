balanced_forest:
  label: Balanced forest
  estimator: {_target_: imblearn.ensemble.BalancedRandomForestClassifier}
  resamples: true
