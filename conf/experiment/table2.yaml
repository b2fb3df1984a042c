# @package _global_
defaults:
  - override /datasets: [wine, glass, libra, segment, haberman, vehicle, ecoli, yeast]
  - override /methods: [smote, borderline_smote, kmeans_smote, somo, symprod, snn_dpc_of]
  - override /classifiers: [c45]

name: table2
title: "SNN-DPC-OF, Table 2: six oversamplers with C4.5"
focus: snn_dpc_of
outputs:
  table2: {kind: scores, paper_of: snn_dpc_of, metric: gmean}
  table2_f1: {kind: scores, paper_of: snn_dpc_of, metric: f1}
  table2_auc: {kind: scores, paper_of: snn_dpc_of, metric: auc_point}
  gain: {kind: gain, metrics: [gmean, f1, auc_point]}
  curves: {kind: curves}
