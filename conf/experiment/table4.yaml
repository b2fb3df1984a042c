# @package _global_
defaults:
  - override /datasets: [wine, glass, libra, segment, haberman, vehicle, ecoli, yeast]
  - override /methods: [smote, borderline_smote, kmeans_smote, somo, symprod, snn_dpc_of]
  - override /classifiers: [svm]

name: table4
title: "SNN-DPC-OF, Table 4: six oversamplers with an SVM"
focus: snn_dpc_of
outputs:
  table4: {kind: scores, paper_of: snn_dpc_of, metric: gmean}
  table4_f1: {kind: scores, paper_of: snn_dpc_of, metric: f1}
  table4_auc: {kind: scores, paper_of: snn_dpc_of, metric: auc_point}
  gain: {kind: gain, metrics: [gmean, f1, auc_point]}
  curves: {kind: curves}
