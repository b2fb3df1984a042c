random_over:
  label: Random oversampling
  estimator: {_target_: imblearn.over_sampling.RandomOverSampler}
