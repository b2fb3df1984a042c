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
classifiers:
  random_forest: {max_rows: 20000, only_with: [none, class_weight, random_under, smote]}
  balanced_forest: {resamples: true, only_with: [none]}
  easy_ensemble: {resamples: true, only_with: [none]}
protocol:
  tuning: {folds: 3}
outputs:
  scores: {kind: scores}
  auc: {kind: scores, metric: auc}
  brier: {kind: scores, metric: brier}
  curves: {kind: curves}
  datasets: {kind: datasets}
