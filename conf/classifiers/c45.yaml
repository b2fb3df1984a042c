c45:
  label: C4.5
  estimator: {_target_: imbench.methods.C45Classifier}
  grid:
    confidence: [0.05, 0.1, 0.25, 0.5]
    min_samples_leaf: [1, 2, 5]
