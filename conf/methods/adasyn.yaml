adasyn:
  label: ADASYN
  estimator: {_target_: imbench.methods.CappedADASYN}
