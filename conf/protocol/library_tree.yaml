defaults: [library_baselines, _self_]

name: library_tree
replace:
  classifiers:
    c45:
      label: Entropy tree
      estimator: {_target_: sklearn.tree.DecisionTreeClassifier, criterion: entropy}
      grid: {min_samples_leaf: [1, 2, 5]}
