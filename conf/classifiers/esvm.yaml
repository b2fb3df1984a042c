esvm:
  label: ESVM
  estimator: {_target_: imbench.methods.ESVM}
  max_rows: 20000
