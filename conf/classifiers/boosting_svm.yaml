boosting_svm:
  label: Boosting-SVM
  estimator: {_target_: imbench.methods.BoostingSVM}
  max_rows: 20000
