defaults:
  - _self_
  - datasets: []
  - methods: []
  - classifiers: []
  - protocol: default

name: run
title: null
description: null
focus: null
datasets: {}
methods: {}
classifiers: {}
metrics: {}
seeds: [0, 1, 2, 3, 4]
outputs: {}
claims: {}
exhibits: {}
parts: {}
index: false

# Shorthands, written out before the run.
needs_focus: false
shared_grid: {}
sensitivity_beside: null
stress: {}
skip_missing: false
multiclass_only: false

# How to run.
out: null
overwrite: false
predictions: true
compress: false
cache: results/cache
reuse: []
n_jobs: -1
timeout: 600
memory_gb: null
cluster: null
shortcuts: true
processor: native
