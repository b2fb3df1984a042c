# @package _global_
defaults:
  - override /datasets: [toy_b]

name: figure2
title: "SNN-DPC-OF, Figure 2: oversampling in two dimensions"
exhibits:
  toy_b:
    kind: resampling
    dataset: toy_b
    methods:
      smote:
        label: SMOTE
        estimator: {_target_: imblearn.over_sampling.SMOTE, k_neighbors: 5}
      kmeans_smote:
        label: K-means SMOTE
        estimator: {_target_: imblearn.over_sampling.KMeansSMOTE, k_neighbors: 5, kmeans_estimator: 3}
      snn_dpc_of:
        label: SNN-DPC-OF
        estimator: {_target_: imbench.methods.SNNDPCOF, k1: 5, k2: 5}
outputs:
  figure2:
    kind: resampling
    exhibit: toy_b
    title: Figure 2
    note: >-
      Data set B of Douzas, Bacao and Last (2018), read off their plot to the nearest 0.05.
      Five neighbours throughout, and three clusters for K-means SMOTE.
