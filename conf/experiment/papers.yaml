# @package _global_
name: papers
title: Three papers on imbalanced classification, run again
index: true
parts:
  snn_dpc_of: [+experiment=snn_dpc_of]
  dpec_table2: [+experiment=dpec_table2]
  dp_svm: [+experiment=dp_svm]
