somo:
  label: SOMO
  estimator: {_target_: imbench.methods.SOMO}
