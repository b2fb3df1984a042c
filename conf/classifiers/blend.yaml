blend:
  label: Blend
  estimator: {_target_: imbench.methods.BlendClassifier}
  standalone: true
