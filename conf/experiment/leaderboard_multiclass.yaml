# @package _global_
defaults:
  - leaderboard
  - _self_
  - override /datasets: [multiclass]

name: leaderboard_multiclass
title: Methods for imbalanced classification, with more than two classes
description: Nothing is tuned. Related data sets are averaged first, so that each family has one vote.
parts: null
multiclass_only: true
methods:
  # With many classes, oversampling multiplies the rows and boosting grows a tree for each class.
  tuned_threshold: &up_to_15000 {max_rows: 15000}
  random_over: *up_to_15000
  smote: *up_to_15000
  borderline_smote: *up_to_15000
  adasyn: *up_to_15000
  smote_enn: *up_to_15000
  smote_tomek: *up_to_15000
  kmeans_smote: *up_to_15000
  somo: *up_to_15000
  symprod: *up_to_15000
  snn_dpc_of: *up_to_15000
  tomek_links: *up_to_15000
  near_miss: *up_to_15000
  dpc: *up_to_15000
  dpec: *up_to_15000
  polynom_fit_smote: *up_to_15000
  smote_ipf: {max_rows: 2500}
classifiers:
  hist_gradient_boosting: {max_rows: 2500}
  logistic: {max_rows: 30000}
  easy_ensemble: {max_rows: 30000}
  rusboost: {max_rows: 30000}
