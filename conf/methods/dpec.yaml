dpec:
  label: DPEC
  estimator: {_target_: imbench.methods.DPEC}
