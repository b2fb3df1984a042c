defaults: [library_tree, _self_]

name: as_published
optimistic: true
replace:
  methods:
    snn_dpc_of:
      pick: {k1: [3, 5, 7, 9], k2: [3, 5, 7, 9]}
