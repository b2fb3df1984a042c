hist_gradient_boosting:
  label: Gradient boosting
  estimator: {_target_: imbench.methods.boosted.hist.GradientBoosting}
