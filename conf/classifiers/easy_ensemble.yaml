easy_ensemble:
  label: EasyEnsemble
  estimator: {_target_: imblearn.ensemble.EasyEnsembleClassifier}
  resamples: true
