# @package _global_
defaults:
  - override /datasets: [paper]
  - override /methods: [none, class_weight, random_under, smote]
  - override /classifiers: [c45, logistic]

name: missing_values
title: "Robustness: missing values"
description: Only training rows are changed. The folds and the test rows are the same at every level.
seeds: [0, 1, 2]
stress: {missing_values: [0.0, 0.1, 0.3, 0.5]}
outputs:
  missing_values:
    kind: sweep
    x: missing_values
    metrics: [gmean, average_precision]
    x_label: Share of training values that are missing
