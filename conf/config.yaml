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
seeds: [0, 1, 2, 3, 4]
outputs: {}
claims: {}
exhibits: {}
parts: {}
index: false

# How to run. None of these changes a score.
out: null
cache: results/cache
n_jobs: -1
timeout: 600
memory_gb: null
cluster: null
