# @package _global_
defaults:
  - override /datasets: [catalogue]
  - override /methods:
      [none, class_weight, tuned_threshold, random_over, random_under, smote, borderline_smote,
       adasyn, smote_enn, smote_tomek, kmeans_smote, somo, symprod, snn_dpc_of, tomek_links, cnn,
       near_miss, kmeans_under, dpc, dpec, prowsyn, polynom_fit_smote, smote_ipf]
  - override /classifiers:
      [c45, logistic, hist_gradient_boosting, balanced_forest, easy_ensemble, rusboost, self_paced,
       weighted_xgboost, blend]
  - override /protocol: leaderboard

name: leaderboard
title: Methods for imbalanced classification, across the catalogue
description: >-
  Nothing is tuned. Related data sets are averaged first, so that each family has one vote. The
  blend was developed on the two-class data sets of this board, which favours it.
seeds: [0]
skip_missing: true
predictions: false
processor: avx2
methods:
  # Their time, or ProWSyn's memory, grows with the square of the rows or faster.
  cnn: {max_rows: 2500}
  prowsyn: {max_rows: 2500}
  kmeans_under: {max_rows: 15000}
  smote_ipf: {max_rows: 5000}
parts:
  multiclass: [+experiment=leaderboard_multiclass]
outputs:
  leaderboard: {kind: leaderboard}
  datasets: {kind: datasets}
