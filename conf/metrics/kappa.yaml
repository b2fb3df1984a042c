kappa:
  label: Cohen's kappa
  function: {_target_: sklearn.metrics.cohen_kappa_score}
