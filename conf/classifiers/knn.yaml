knn:
  label: KNN
  estimator: {_target_: sklearn.neighbors.KNeighborsClassifier}
  grid:
    n_neighbors: [1, 3, 5, 7, 9, 11]
