dp_svm_protected:
  label: DP-SVM, protected
  estimator: {_target_: imbench.methods.DPSVM, protect_minority: true}
  max_rows: 20000
