# @package _global_
defaults:
  - override /datasets: [catalogue]
  - override /methods:
      [none, class_weight, tuned_threshold, random_over, random_under, smote, borderline_smote,
       kmeans_smote, somo, symprod, snn_dpc_of, dpec, prowsyn, polynom_fit_smote, smote_ipf]
  - override /classifiers: [c45, knn, logistic, hist_gradient_boosting]
  - override /protocol: leaderboard

name: leaderboard
title: Resampling methods and controls across the catalogue
description: Related data sets are averaged first, so that each family has one vote in ranks and tests.
seeds: [0]
outputs:
  rank_by_classifier: {kind: rank_by_classifier}
  rank_cost: {kind: rank_cost}
  rank_by_imbalance: {kind: rank_by_imbalance, edges: [3, 9, 20]}
  gmean: {kind: scores}
  datasets: {kind: datasets}
