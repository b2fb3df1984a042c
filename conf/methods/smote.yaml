smote:
  label: SMOTE
  estimator: {_target_: imbench.methods.CappedSMOTE}
