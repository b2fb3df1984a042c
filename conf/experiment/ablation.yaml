# @package _global_
defaults:
  - override /datasets: [wine, glass, libra, segment, haberman, vehicle, ecoli, yeast]
  - override /methods: [snn_dpc_of]
  - override /classifiers: [c45, knn, svm]

name: ablation
title: SNN-DPC-OF with one step taken out
focus: snn_dpc_of
methods:
  without_filter:
    label: No filter
    estimator: {_target_: imbench.methods.SNNDPCOF, ensemble_filter: false}
  without_deletion:
    label: No deletion
    estimator: {_target_: imbench.methods.SNNDPCOF, delete_isolated: false}
  one_cluster:
    label: One cluster
    estimator: {_target_: imbench.methods.SNNDPCOF, n_clusters: 1}
outputs:
  ablation:
    kind: scores
    paper_of: snn_dpc_of
    title: Ablation
    note: >-
      No filter: without the ensemble filter. No deletion: isolated minority rows are kept.
      One cluster: the minority is not divided.
  ablation_gain: {kind: gain, metrics: [gmean, f1, auc_point], title: Ablation}
