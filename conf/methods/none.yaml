none:
  label: No resampling
  estimator: null
