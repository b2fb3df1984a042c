# @package _global_
defaults:
  - override /datasets: [paper]
  - override /methods: [none, class_weight, random_under, smote]
  - override /classifiers: [c45, logistic]

name: minority_removed
title: "Robustness: stronger imbalance"
description: Only training rows are changed. The folds and the test rows are the same at every level.
seeds: [0, 1, 2]
stress: {minority_removed: [0.0, 0.25, 0.5, 0.75]}
outputs:
  minority_removed:
    kind: sweep
    x: minority_removed
    metrics: [gmean, average_precision]
    x_label: Share of minority training rows removed
