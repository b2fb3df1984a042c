# @package _global_
defaults:
  - override /datasets: [glass]

name: decision_graph
title: "SNN-DPC-OF: the decision graph"
exhibits:
  density_peaks:
    kind: attributes
    dataset: glass
    estimator: {_target_: imbench.methods.SNNDPCOF}
    columns: {density: clusterer_.density_, delta: clusterer_.delta_, cluster: clusterer_.labels_}
    marked: clusterer_.center_indices_
outputs:
  decision_graph:
    kind: attributes
    exhibit: density_peaks
    x: density
    y: delta
    group: cluster
    marked_label: Centre
    title: Decision graph
    note: Each point is a minority row of glass. Delta is its distance from denser rows.
