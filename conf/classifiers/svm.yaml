svm:
  label: SVM
  estimator: {_target_: sklearn.svm.SVC, kernel: rbf}
  grid:
    C: [0.1, 1, 10, 100]
    gamma: [0.1, 1, 10]
  max_rows: 20000
