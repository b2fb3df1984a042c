hist_gradient_boosting:
  label: Gradient boosting
  estimator: {_target_: sklearn.ensemble.HistGradientBoostingClassifier}
