tuned_threshold:
  label: Tuned threshold
  wrapper: {_target_: imbench.methods.TunedThreshold}
