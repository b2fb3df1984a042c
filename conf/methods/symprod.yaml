symprod:
  label: SyMProD
  estimator: {_target_: imbench.methods.SyMProD}
