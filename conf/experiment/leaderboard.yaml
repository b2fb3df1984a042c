# @package _global_
defaults:
  - override /datasets: [catalogue]
  - override /methods:
      [none, class_weight, tuned_threshold, random_over, random_under, smote, borderline_smote,
       kmeans_smote, somo, symprod, snn_dpc_of, tomek_links, cnn, near_miss, kmeans_under, dpc, dpec,
       prowsyn, polynom_fit_smote, smote_ipf]
  - override /classifiers: [c45, logistic, hist_gradient_boosting]
  - override /protocol: leaderboard

name: leaderboard
title: Resampling methods and controls across the catalogue
description: >-
  Nothing is tuned. Related data sets are averaged first, so that each family has one vote in ranks
  and tests. DP-SVM is a classifier, so it is ranked among other SVMs, without resampling.
seeds: [0]
methods:
  # A skipped cell would rank last.
  cnn: {max_rows: null}
  prowsyn: {max_rows: null}  # needs 9 GB on Abalone
parts:
  svms: [+experiment=leaderboard_svms]
outputs:
  rank_by_classifier: {kind: rank_by_classifier}
  rank_cost: {kind: rank_cost}
  rank_by_imbalance: {kind: rank_by_imbalance, edges: [3, 9, 20]}
  rank_by_auc: {kind: rank_by_classifier, metric: auc}
  gmean: {kind: scores}
  svms: {kind: scores, part: svms}
  svm_statistics: {kind: statistics, part: svms}
  datasets: {kind: datasets}
