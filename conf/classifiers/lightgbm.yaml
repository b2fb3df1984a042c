lightgbm:
  label: LightGBM
  estimator:
    _target_: imbench.methods.boosted.light.LightGBM
    n_jobs: 1
    verbose: -1
    # Otherwise LightGBM times two ways of building its histograms, and results can vary.
    deterministic: true
    force_col_wise: true
