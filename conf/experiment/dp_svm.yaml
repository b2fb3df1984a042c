# @package _global_
name: dp_svm
title: "DP-SVM: an SVM that resolves overlap and prunes support vectors"
description: >-
  The experiments of Zhou, Zhang and Liu (2017). Our copy has lost its formulas and every measured
  value, so these results concern our reconstruction of the method and of its data.
focus: dp_svm

parts:
  dpsvm_figure4: [+experiment=dpsvm_figure4]
  dpsvm_figure5: [+experiment=dpsvm_figure5]

outputs:
  dpsvm_figure4: {kind: include, part: dpsvm_figure4}
  dpsvm_figure5: {kind: include, part: dpsvm_figure5}
  cost: {kind: cost, part: dpsvm_figure4}

claims:
  rises_with_size:
    text: Accuracy and minority recall rise with sample size, for all three methods.
    published: all rise
    kind: trend
    part: dpsvm_figure4
    x: n_rows
    goes: up
    where: {n_rows: [100, 1200]}
    metrics: [accuracy, recall]
    classifiers: &three [dp_svm, boosting_svm, kcnn_svm]
  most_accurate_when_small:
    text: Below 300 rows, DP-SVM is the most accurate of the three.
    published: 2 of 2 sizes
    kind: best
    part: dpsvm_figure4
    where: {n_rows: [100, 200]}
    metrics: [accuracy]
    classifiers: *three
  kcnn_recall_when_small:
    text: Below 300 rows, KCNN-SVM has the best minority recall.
    published: 2 of 2 sizes
    kind: best
    part: dpsvm_figure4
    subject: kcnn_svm
    where: {n_rows: [100, 200]}
    metrics: [recall]
    classifiers: *three
  boosting_in_between:
    text: From 300 to 600 rows, Boosting-SVM is more accurate than DP-SVM.
    published: 3 of 3 sizes
    kind: best
    part: dpsvm_figure4
    subject: boosting_svm
    where: {n_rows: [300, 400, 600]}
    metrics: [accuracy]
    classifiers: [dp_svm, boosting_svm]
  best_when_large:
    text: On the largest samples, DP-SVM is best in both accuracy and minority recall.
    published: 4 of 4 (two sizes, two measures)
    kind: best
    part: dpsvm_figure4
    where: {n_rows: [1000, 1200]}
    metrics: [accuracy, recall]
    classifiers: *three
  recall_over_kcnn:
    text: Above 300 rows, DP-SVM has a higher minority recall than KCNN-SVM.
    published: higher
    kind: gain
    part: dpsvm_figure4
    where: {n_rows: [400, 600, 800, 1000, 1200]}
    metrics: [recall]
    classifiers: [dp_svm, kcnn_svm]
  recall_over_plain:
    text: DP-SVM has a higher minority recall than a plain SVM.
    published: higher
    kind: gain
    part: dpsvm_figure4
    metrics: [recall]
    classifiers: [dp_svm, plain_svm]
  accuracy_over_plain:
    text: DP-SVM is more accurate than a plain SVM.
    published: higher
    kind: gain
    part: dpsvm_figure4
    metrics: [accuracy]
    classifiers: [dp_svm, plain_svm]
  falls_with_overlap:
    text: Accuracy and minority recall fall with overlap, for all three methods.
    published: all fall
    kind: trend
    part: dpsvm_figure5
    x: overlap
    goes: down
    where: {overlap: [0.0, 0.8]}
    metrics: [accuracy, recall]
    classifiers: *three
  robust_to_overlap:
    text: As overlap grows, DP-SVM loses the least on both measures.
    published: least on both
    kind: most_robust
    part: dpsvm_figure5
    x: overlap
    where: {overlap: [0.0, 0.8]}
    metrics: [accuracy, recall]
    classifiers: *three
