adaboost:
  label: AdaBoost
  estimator: {_target_: sklearn.ensemble.AdaBoostClassifier}
