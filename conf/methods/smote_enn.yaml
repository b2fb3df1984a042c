smote_enn:
  label: SMOTE-ENN
  estimator: {_target_: imbench.methods.CappedSMOTEENN}
  max_rows: 100000
