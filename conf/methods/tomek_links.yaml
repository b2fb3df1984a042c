tomek_links:
  label: Tomek links
  estimator: {_target_: imblearn.under_sampling.TomekLinks}
  max_rows: 100000
