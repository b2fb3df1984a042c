plain_svm:
  label: Plain SVM
  estimator: {_target_: sklearn.svm.SVC}
  max_rows: 20000
