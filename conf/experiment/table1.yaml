# @package _global_
defaults:
  - override /datasets: [wine, glass, libra, segment, haberman, vehicle, ecoli, yeast]

name: table1
title: "SNN-DPC-OF, Table 1: the data sets"
focus: snn_dpc_of
outputs:
  table1: {kind: datasets, paper_of: snn_dpc_of}
