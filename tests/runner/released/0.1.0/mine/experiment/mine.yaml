# @package _global_
defaults:
  - override /datasets: [glass, credit_pool, churn]
  - override /methods: [none, smote, kmeans_smote]
  - override /classifiers: [cart]

name: mine
focus: kmeans_smote
seeds: [0]
protocol:
  split: {folds: 2}
datasets:
  credit_pool: {loader: {n_rows: 200}}
methods:
  smote: {pick: {k_neighbors: [3, 5]}}
classifiers:
  cart: {estimator: {max_depth: 3, class_weight: {0: 1, 1: 5}}}
parts:
  sweep: [+experiment=swept]
outputs:
  scores: {kind: scores}
  datasets: {kind: datasets}
  depth: {kind: sweep, part: sweep, x: k_neighbors}
