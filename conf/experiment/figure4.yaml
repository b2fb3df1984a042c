# @package _global_
defaults:
  - override /datasets: [glass, wine, ecoli, haberman]
  - override /methods: [snn_dpc_of]
  - override /classifiers: [knn]

name: figure4
title: "SNN-DPC-OF, Figure 4: the neighbour counts k1 and k2"
methods:
  snn_dpc_of:
    sweep: {k1: [3, 5, 7, 9], k2: [3, 5, 7, 9]}
outputs:
  figure4:
    kind: sweep
    x: k1
    metrics: [gmean, f1, auc_point]
    title: Figure 4
    note: Of its four data sets the paper names only glass. The other three are our choice.
  figure4_ranks: {kind: statistics, title: Figure 4, pairwise: false, diagram: false}
