nn_svm:
  label: NN-SVM
  estimator: {_target_: imbench.methods.NNSVM}
  max_rows: 20000
