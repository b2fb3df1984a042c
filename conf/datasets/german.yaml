german:
  label: German credit
  family: german
  source: UCI Machine Learning Repository, Statlog (German Credit Data)
  credit: H. Hofmann
  positive: bad credit risk
  hash: '2ce6d88c6ecde0d9'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: german/german.data.txt
    positive: [2]
    separator: ' '
    columns: [checking_account, duration, history, purpose, amount, savings, employed_since, instalment_rate,
      status_and_sex, guarantors, resident_since, property, age, other_plans, housing, credits, job,
      dependants, telephone, foreign_worker, risk]
