lee:
  label: Lee
  estimator: {_target_: imbench.methods.SmoteVariant, name: Lee}
  max_rows: 20000
