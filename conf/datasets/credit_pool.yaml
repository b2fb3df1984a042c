credit_pool:
  label: Pooled credit
  family: credit_pool
  source: Drawn at random from UCI's Statlog (German Credit Data), Statlog (Australian Credit
    Approval) and Credit Approval, with five features that the labels chose
  credit: H. Hofmann; J. R. Quinlan
  positive: the smaller class of each source
  hash: null  # each seed and each setting draws other rows
  loader:
    _target_: imbench.datasets.catalogue.credit_pool.credit_pool
    n_rows: 600
    overlap: 0.4
