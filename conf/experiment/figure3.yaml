# @package _global_
defaults:
  - override /datasets: [wine, glass, libra, segment, haberman, vehicle, ecoli, yeast]
  - override /methods: [smote, borderline_smote, kmeans_smote, somo, symprod, snn_dpc_of]
  - override /classifiers: [c45, knn, svm]

name: figure3
title: "SNN-DPC-OF, Figure 3: mean gain over each baseline"
focus: snn_dpc_of
outputs:
  figure3: {kind: gain, metrics: [gmean, f1, auc_point]}
