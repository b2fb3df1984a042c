# @package _global_
defaults:
  - override /datasets: [abalone]
  - override /methods: [none, random_under, tomek_links, near_miss, cnn, kmeans_under, dpc, dpec]
  - override /classifiers: [cart, logistic, plain_svm, random_forest, adaboost]
  - override /protocol: holdout

name: dpec_table2
title: "DPEC: density-peak undersampling on Abalone"
description: >-
  Table 2 of Li Xin's paper on DPEC. The paper seems to use one split, and we repeat it with each seed. Our copy has
  lost its formulas, so these results concern our reading of the method.
focus: dpec
protocol: {metric: f1}
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]

exhibits:
  cutoff_search:
    kind: attributes
    dataset: abalone
    estimator: {_target_: imbench.methods.DPEC}
    columns: {cutoff: cutoffs_, entropy: entropies_}
    marked: cutoff_index_

outputs:
  dpec_table2:
    kind: published
    title: Table 2
    tolerance: 0.03
    columns:
      - {classifier: cart, metric: f1}
      - {classifier: cart, metric: auc}
      - {classifier: logistic, metric: f1}
      - {classifier: logistic, metric: auc}
      - {classifier: plain_svm, metric: f1}
      - {classifier: plain_svm, metric: auc_point}
      - {classifier: random_forest, metric: f1}
      - {classifier: random_forest, metric: auc}
      - {classifier: adaboost, metric: f1}
      - {classifier: adaboost, metric: auc}
    values:
      none:         [0.387, 0.553, 0.256, 0.715, 0.000, 0.499, 0.373, 0.707, 0.369, 0.721]
      random_under: [0.448, 0.578, 0.545, 0.711, 0.569, 0.672, 0.529, 0.694, 0.557, 0.714]
      tomek_links:  [0.435, 0.581, 0.392, 0.716, 0.125, 0.520, 0.440, 0.708, 0.445, 0.710]
      near_miss:    [0.473, 0.576, 0.543, 0.714, 0.527, 0.645, 0.495, 0.664, 0.509, 0.646]
      cnn:          [0.463, 0.582, 0.556, 0.714, 0.547, 0.638, 0.544, 0.692, 0.557, 0.703]
      kmeans_under: [0.403, 0.528, 0.501, 0.694, 0.500, 0.583, 0.508, 0.665, 0.518, 0.659]
      dpc:          [0.430, 0.550, 0.496, 0.699, 0.475, 0.617, 0.473, 0.662, 0.483, 0.680]
      dpec:         [0.529, 0.634, 0.566, 0.714, 0.569, 0.674, 0.563, 0.709, 0.570, 0.718]
    causes:
      - method: dpc
        text: >-
          The cause is not known. The paper's rule for the cutoff, 2% of the sorted distances, can be
          read from either end, and we count from the shortest.
      - classifier: adaboost
        text: >-
          The paper's AdaBoost was probably SAMME.R, which scikit-learn has since removed.
          Ours is SAMME, which combines hard votes in place of probabilities.
  entropy_curve:
    kind: attributes
    exhibit: cutoff_search
    x: cutoff
    y: entropy
    line: true
    log_x: true
    marked_label: Chosen cutoff
    title: DPEC's search
    note: On the majority rows of the whole data set. DPEC takes the cutoff with the least entropy.
  gain: {kind: gain, metrics: [f1]}

claims:
  dpec_row:
    text: DPEC's ten values are as published.
    published: within 0.03 RMSE
    kind: reproduces
    output: dpec_table2
    methods: [dpec]
  baseline_rows:
    text: So are those of random undersampling, Tomek links, NearMiss, CNN and K-means.
    published: within 0.03 RMSE
    kind: reproduces
    output: dpec_table2
    methods: [random_under, tomek_links, near_miss, cnn, kmeans_under]
  dpc_row:
    text: So are those of DPC.
    published: within 0.03 RMSE
    kind: reproduces
    output: dpec_table2
    methods: [dpc]
  unsampled_row:
    text: So are those without sampling.
    published: within 0.03 RMSE
    kind: reproduces
    output: dpec_table2
    methods: [none]
  f1_over_dpc:
    text: DPEC has a higher F1 than DPC, on average over the classifiers.
    published: "+0.088"
    kind: gain
    methods: [dpc, dpec]
    <<: &mean_f1
      metrics: [f1]
      average: true
      datasets: [abalone]
      classifiers: [cart, logistic, plain_svm, random_forest, adaboost]
  auc_over_dpc:
    text: DPEC has a higher AUC than DPC, on average over the classifiers other than the SVM.
    published: "+0.046"
    kind: gain
    methods: [dpc, dpec]
    metrics: [auc]
    average: true
    datasets: [abalone]
    classifiers: [cart, logistic, random_forest, adaboost]
  f1_over_none:
    text: DPEC has a higher F1 than no sampling, on average over the classifiers.
    published: "+0.282"
    kind: gain
    methods: [none, dpec]
    <<: *mean_f1
  f1_over_baselines:
    text: DPEC has a higher F1 than each of the five other undersamplers, on average.
    published: "least: +0.026 against CNN"
    kind: gain
    methods: [random_under, tomek_links, near_miss, cnn, kmeans_under, dpec]
    <<: *mean_f1
  f1_over_random:
    text: DPEC has a higher F1 than random undersampling, on average.
    published: "+0.030"
    kind: gain
    methods: [random_under, dpec]
    <<: *mean_f1
