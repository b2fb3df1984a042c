assembled_smote:
  label: Assembled-SMOTE
  estimator: {_target_: imbench.methods.SmoteVariant, name: Assembled_SMOTE}
  max_rows: 20000
