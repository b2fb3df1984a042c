smote_tomek:
  label: SMOTE-Tomek
  estimator: {_target_: imbench.methods.CappedSMOTETomek}
  max_rows: 100000
