dpc:
  label: DPC
  estimator: {_target_: imbench.methods.DPCUnderSampler}
