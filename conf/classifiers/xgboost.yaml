xgboost:
  label: XGBoost
  estimator: {_target_: imbench.methods.boosted.xgb.XGBoost, n_jobs: 1}
