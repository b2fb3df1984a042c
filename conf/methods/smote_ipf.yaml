smote_ipf:
  label: SMOTE-IPF
  estimator: {_target_: imbench.methods.SmoteVariant, name: SMOTE_IPF}
  max_rows: 20000
