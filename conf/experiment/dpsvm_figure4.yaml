# @package _global_
defaults:
  - override /datasets: [credit_pool]
  - override /methods: [none]
  - override /classifiers: [dp_svm, dp_svm_protected, boosting_svm, kcnn_svm, plain_svm, weighted_svm]
  - override /protocol: standardised

name: dpsvm_figure4
title: "DP-SVM, Figure 4: sample size"
focus: dp_svm
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
datasets:
  credit_pool:
    sweep: {n_rows: [100, 200, 300, 400, 600, 800, 1000, 1200]}
outputs:
  dpsvm_figure4:
    kind: sweep
    x: n_rows
    x_label: sample size
    metrics: [accuracy, recall, gmean]
    title: Figure 4
    note: >-
      We read the paper's "main-class precision" as the minority's recall. G-mean, the protected
      DP-SVM and the plain and weighted SVMs are our additions.
