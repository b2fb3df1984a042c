# @package _global_
defaults:
  - override /datasets: [wine, ecoli]
  - override /methods: [smote, snn_dpc_of]
  - override /classifiers: [knn]

name: swept
focus: snn_dpc_of
seeds: [0]
protocol:
  split: {folds: 2}
methods:
  smote: {sweep: {k_neighbors: [2, 4]}}
outputs:
  scores: {kind: scores}
