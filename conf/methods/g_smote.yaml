g_smote:
  label: G-SMOTE
  estimator: {_target_: imbench.methods.SmoteVariant, name: G_SMOTE}
  max_rows: 100000
