# @package _global_
defaults:
  - override /datasets: [paper]
  - override /methods: [none, class_weight, random_under, smote]
  - override /classifiers: [c45, logistic]

name: label_noise
title: "Robustness: label noise"
description: Only training rows are changed. The folds and the test rows are the same at every level.
seeds: [0, 1, 2]
stress: {label_noise: [0.0, 0.1, 0.2, 0.3]}
outputs:
  label_noise:
    kind: sweep
    x: label_noise
    metrics: [gmean, average_precision]
    x_label: Share of minority training rows that trade labels with majority rows
