snn_dpc_of:
  label: SNN-DPC-OF
  estimator: {_target_: imbench.methods.SNNDPCOF}
