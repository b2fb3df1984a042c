kcnn_svm:
  label: KCNN-SVM
  estimator: {_target_: imbench.methods.KCNNSVM}
  max_rows: 20000
