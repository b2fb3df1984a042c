rusboost:
  label: RUSBoost
  estimator: {_target_: imbench.methods.RUSBoost}
  resamples: true
