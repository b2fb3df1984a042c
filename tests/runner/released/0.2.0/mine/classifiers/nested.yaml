nested:
  estimator:
    _target_: sklearn.pipeline.Pipeline
    steps:
      - - cut
        - _target_: imbench.methods.TunedThreshold
          estimator: {_target_: sklearn.naive_bayes.GaussianNB}
