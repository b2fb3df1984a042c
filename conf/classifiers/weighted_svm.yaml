weighted_svm:
  label: Weighted SVM
  estimator: {_target_: sklearn.svm.SVC, class_weight: balanced}
  max_rows: 20000
