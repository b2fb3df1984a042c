# @package _global_
defaults:
  - override /methods: [none, class_weight, tuned_threshold, random_under, smote]
  - override /classifiers: [logistic, hist_gradient_boosting, balanced_forest, blend]
  - override /protocol: standardised

name: compare
title: The options that `imbench compare` tries
seeds: [0]
methods:
  # Oversampling doubles the rows, and with them the time and the memory.
  smote: {max_rows: 200000}
classifiers:
  # The blend holds boosted trees with a tuned threshold, in less time than that pair would take.
  hist_gradient_boosting: {not_with: [tuned_threshold]}
protocol:
  tuning: {folds: 3}
outputs:
  decision: {kind: decision}
  evidence: {kind: evidence}
  options: {kind: options}
  curves: {kind: curves}
  datasets: {kind: datasets}
