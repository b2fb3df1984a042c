self_paced:
  label: Self-paced ensemble
  estimator: {_target_: imbench.methods.SelfPacedEnsemble}
  resamples: true
