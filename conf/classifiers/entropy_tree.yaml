entropy_tree:
  label: Entropy tree
  estimator: {_target_: sklearn.tree.DecisionTreeClassifier, criterion: entropy}
  grid:
    min_samples_leaf: [1, 2, 5]
