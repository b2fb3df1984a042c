hepatitis:
  label: Hepatitis
  family: hepatitis
  source: UCI Machine Learning Repository, Hepatitis
  credit: donated by G. Gong, by way of B. Cestnik
  positive: died
  hash: 'bdedac111af13d2c'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: hepatitis/hepatitis.data.txt
    positive: [1]
    target: outcome
    columns: [outcome, age, sex, steroid, antivirals, fatigue, malaise, anorexia, liver_big, liver_firm,
      spleen_palpable, spiders, ascites, varices, bilirubin, alk_phosphate, sgot, albumin, protime,
      histology]
