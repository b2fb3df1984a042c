borderline_smote:
  label: Borderline-SMOTE
  estimator: {_target_: imbench.methods.CappedBorderlineSMOTE}
