prowsyn:
  label: ProWSyn
  estimator: {_target_: imbench.methods.SmoteVariant, name: ProWSyn}
  max_rows: 2500  # memory grows with the cube of the minority: 8 GB for 1,000 rows in one level
