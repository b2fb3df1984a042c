# @package _global_
defaults:
  - override /datasets: [wine, glass, libra, segment, haberman, vehicle, ecoli, yeast]
  - override /methods: [smote, borderline_smote, kmeans_smote, somo, symprod, snn_dpc_of]
  - override /classifiers: [knn]

name: table3
title: "SNN-DPC-OF, Table 3: six oversamplers with KNN"
focus: snn_dpc_of
outputs:
  table3: {kind: scores, paper_of: snn_dpc_of, metric: gmean}
  table3_f1: {kind: scores, paper_of: snn_dpc_of, metric: f1}
  table3_auc: {kind: scores, paper_of: snn_dpc_of, metric: auc_point}
  gain: {kind: gain, metrics: [gmean, f1, auc_point]}
  curves: {kind: curves}
