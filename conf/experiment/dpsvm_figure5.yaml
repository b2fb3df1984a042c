# @package _global_
defaults:
  - override /datasets: [credit_pool]
  - override /methods: [none]
  - override /classifiers: [dp_svm, dp_svm_protected, boosting_svm, kcnn_svm, plain_svm, weighted_svm]
  - override /protocol: standardised

name: dpsvm_figure5
title: "DP-SVM, Figure 5: class overlap"
focus: dp_svm
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
datasets:
  credit_pool:
    sweep: {overlap: [0.0, 0.1, 0.2, 0.4, 0.6, 0.8]}
outputs:
  dpsvm_figure5:
    kind: sweep
    x: overlap
    x_label: share of overlapping rows
    metrics: [accuracy, recall, gmean]
    title: Figure 5
    note: >-
      We read the paper's "main-class precision" as the minority's recall. G-mean, the protected
      DP-SVM and the plain and weighted SVMs are our additions.
