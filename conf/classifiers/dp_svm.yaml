dp_svm:
  label: DP-SVM
  estimator: {_target_: imbench.methods.DPSVM}
  max_rows: 20000
