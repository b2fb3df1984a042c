cart:
  label: CART
  estimator: {_target_: sklearn.tree.DecisionTreeClassifier}
