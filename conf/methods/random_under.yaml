random_under:
  label: Random undersampling
  estimator: {_target_: imblearn.under_sampling.RandomUnderSampler}
