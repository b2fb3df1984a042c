# @package _global_
defaults:
  - override /datasets: [wine, glass, libra, segment, haberman, vehicle, ecoli, yeast]
  - override /methods: [smote, borderline_smote, kmeans_smote, somo, symprod, snn_dpc_of]
  - override /classifiers: [c45, knn, svm]

name: snn_dpc_of
title: "SNN-DPC-OF: oversampling by shared-neighbour density peaks"
description: >-
  The experiments of Li and Wang, Computer Systems & Applications 33(10), 2024. The default protocol
  uses baselines that work and tunes inside the training folds. The as-published protocol is our
  guess at the paper's set-up, and is optimistic. Our copy of the paper lacks its tables, so the
  published values are those in its text.
focus: snn_dpc_of

parts:
  figure2: [+experiment=figure2]
  figure4: [+experiment=figure4]
  decision_graph: [+experiment=decision_graph]
  ablation: [+experiment=ablation]
  library_baselines: [+experiment=figure3, protocol=library_baselines]
  library_tree: [+experiment=figure3, protocol=library_tree]
  as_published: [+experiment=figure3, protocol=as_published]

outputs:
  claims: {kind: claims, beside: as_published}
  protocols:
    kind: protocols
    steps:
      library_baselines: the libraries' default baselines
      library_tree: the entropy tree in place of C4.5
      as_published: k1 and k2 picked on the reported score
  table1: {kind: datasets, paper_of: snn_dpc_of, title: Table 1}
  table2: {kind: scores, paper_of: snn_dpc_of, classifiers: [c45], metric: gmean, title: Table 2}
  table2_as_published:
    {kind: scores, paper_of: snn_dpc_of, part: as_published, classifiers: [c45], metric: gmean, title: Table 2 as published}
  table3: {kind: scores, paper_of: snn_dpc_of, classifiers: [knn], metric: gmean, title: Table 3}
  table3_as_published:
    {kind: scores, paper_of: snn_dpc_of, part: as_published, classifiers: [knn], metric: gmean, title: Table 3 as published}
  table4: {kind: scores, paper_of: snn_dpc_of, classifiers: [svm], metric: gmean, title: Table 4}
  table4_as_published:
    {kind: scores, paper_of: snn_dpc_of, part: as_published, classifiers: [svm], metric: gmean, title: Table 4 as published}
  figure2: {kind: include, part: figure2}
  figure3: {kind: gain, metrics: [gmean, f1, auc_point], title: Figure 3}
  figure3_as_published:
    {kind: gain, part: as_published, metrics: [gmean, f1, auc_point], title: Figure 3 as published}
  figure4: {kind: include, part: figure4}
  decision_graph: {kind: include, part: decision_graph}
  ablation: {kind: include, part: ablation}
  f1: {kind: scores, paper_of: snn_dpc_of, metric: f1}
  auc: {kind: scores, paper_of: snn_dpc_of, metric: auc_point}
  curves: {kind: curves}

claims:
  best_with_c45:
    text: With C4.5 it has the best G-mean on every data set.
    published: 8 of 8
    kind: best
    metrics: [gmean]
    classifiers: [c45]
    datasets: &eight [wine, glass, libra, segment, haberman, vehicle, ecoli, yeast]
    methods: &six [smote, borderline_smote, kmeans_smote, somo, symprod, snn_dpc_of]
  best_with_knn:
    text: With KNN it has the best G-mean on every data set but libra and wine.
    published: 6 of those 6
    kind: best
    metrics: [gmean]
    classifiers: [knn]
    datasets: [glass, segment, haberman, vehicle, ecoli, yeast]
    methods: *six
  best_with_svm:
    text: With an SVM it has the best G-mean on more than half of the data sets.
    published: at least 5 of 8
    kind: best
    metrics: [gmean]
    at_least: 5
    classifiers: [svm]
    datasets: *eight
    methods: *six
  stacked_gain:
    text: Its gains in G-mean, F1 and AUC add up to over 0.07, against every baseline.
    published: above 0.07
    kind: gain
    above: 0.07
    <<: &whole_grid
      metrics: [gmean, f1, auc_point]
      classifiers: [c45, knn, svm]
      datasets: *eight
      methods: *six
  smote_is_closest:
    text: With each classifier, that sum is smallest against SMOTE.
    published: SMOTE
    kind: smallest_gain
    against: smote
    <<: *whole_grid
  gains_most_in_f1:
    text: It gains more in F1 than in G-mean or AUC.
    published: F1
    kind: largest_gain
    metric: f1
    <<: *whole_grid
  best_neighbour_counts:
    text: On glass, k1 = 3 with k2 = 5 is best in G-mean, F1 and AUC.
    published: 3 of 3
    kind: best
    part: figure4
    subject: snn_dpc_of[k1=3,k2=5]
    metrics: [gmean, f1, auc_point]
    datasets: [glass]
    classifiers: [knn]
    where: {k1: [3, 5, 7, 9], k2: [3, 5, 7, 9]}
  slower_than_smote:
    text: It is slower than SMOTE.
    published: slower
    kind: slower
    against: smote
    methods: [smote, snn_dpc_of]
