# @package _global_
# Both lists run from the simplest to the most involved: a recommendation prefers the earlier.
defaults:
  - override /methods: [none, class_weight, tuned_threshold, random_under, random_over, smote]
  - override /classifiers:
      [logistic, hist_gradient_boosting, random_forest, balanced_forest, easy_ensemble]
  - override /protocol: standardised

name: compare
title: The options that `imbench compare` tries
seeds: [0]
methods:
  # Oversampling doubles the rows, and with them the time and the memory.
  random_over: {max_rows: 200000}
  smote: {max_rows: 200000}
classifiers:
  # The slower classifiers leave out the pairs that another option covers.
  hist_gradient_boosting: {not_with: [random_over]}
  random_forest: {max_rows: 20000, not_with: [tuned_threshold, random_under, random_over, smote]}
  balanced_forest: {resamples: true}
  easy_ensemble: {resamples: true, estimator: {n_estimators: 4}}
protocol:
  tuning: {folds: 3}
outputs:
  options: {kind: options}
  curves: {kind: curves}
  datasets: {kind: datasets}
