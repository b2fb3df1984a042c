hypothyroid:
  label: Hypothyroid
  family: hypothyroid
  source: UCI Machine Learning Repository, Thyroid Disease (hypothyroid)
  credit: Garavan Institute; documented by J. R. Quinlan
  positive: hypothyroid
  hash: '0eacc7df732998be'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: hypothyroid/hypothyroid.data.txt
    positive: [hypothyroid]
    target: diagnosis
    columns: [diagnosis, age, sex, on_thyroxine, query_on_thyroxine, on_antithyroid_medication, thyroid_surgery,
      query_hypothyroid, query_hyperthyroid, pregnant, sick, tumor, lithium, goitre, TSH_measured,
      TSH, T3_measured, T3, TT4_measured, TT4, T4U_measured, T4U, FTI_measured, FTI, TBG_measured,
      TBG]
