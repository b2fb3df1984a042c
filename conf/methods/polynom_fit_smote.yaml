polynom_fit_smote:
  label: polynom-fit-SMOTE
  estimator: {_target_: imbench.methods.SmoteVariant, name: polynom_fit_SMOTE_star}
