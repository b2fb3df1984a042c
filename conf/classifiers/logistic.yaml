logistic:
  label: Logistic regression
  estimator: {_target_: sklearn.linear_model.LogisticRegression, max_iter: 1000}
