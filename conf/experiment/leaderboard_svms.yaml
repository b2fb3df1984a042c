# @package _global_
defaults:
  - override /datasets: [catalogue]
  - override /methods: [none]
  - override /classifiers: [plain_svm, weighted_svm, nn_svm, kcnn_svm, esvm, boosting_svm, dp_svm]
  - override /protocol: leaderboard

name: leaderboard_svms
title: DP-SVM, its baselines and two plain SVMs across the catalogue
focus: dp_svm
seeds: [0]
protocol:
  scaler: {_target_: sklearn.preprocessing.StandardScaler}
