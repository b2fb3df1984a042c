# @package _global_
defaults:
  - override /datasets: [paper]
  - override /methods:
      [none, class_weight, tuned_threshold, random_over, random_under, smote, borderline_smote,
       adasyn, smote_enn, smote_tomek]
  - override /classifiers:
      [c45, knn, logistic, xgboost, lightgbm, rusboost, balanced_forest, easy_ensemble, self_paced,
       weighted_xgboost]

name: review
title: A new method against the usual rivals
description: >-
  Every sampler without a grid of its own is tuned over the same ratios and neighbour counts, inside
  each training fold. Ensembles that handle imbalance themselves run without a sampler.
needs_focus: true
skip_missing: true
seeds: [0]
shared_grid:
  sampling_strategy: [auto, 0.5]
  k_neighbors: [5, 3, 7]
  n_neighbors: [5, 3, 7]
sensitivity_beside: [none, class_weight, smote]
outputs:
  verdict: {kind: verdict}
  gmean: {kind: scores}
  pipelines: {kind: scores, across: pipeline}
  gain: {kind: gain, metrics: [gmean, f1, average_precision]}
  statistics: {kind: statistics, pairwise: false}
  pipeline_statistics: {kind: statistics, across: pipeline, pairwise: false, diagram: false}
  datasets: {kind: datasets}
