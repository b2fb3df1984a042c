class_weight:
  label: Class weights
  wrapper: {_target_: imbench.methods.ClassWeighted}
