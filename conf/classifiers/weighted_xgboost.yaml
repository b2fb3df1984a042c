weighted_xgboost:
  label: Weighted XGBoost
  estimator:
    _target_: imbench.methods.ClassWeighted
    estimator: {_target_: imbench.methods.boosted.xgb.XGBoost, n_jobs: 1}
  standalone: true
