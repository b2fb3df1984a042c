led_digit:
  label: LED digit
  family: led
  source: UCI Machine Learning Repository, LED Display Domain (KEEL's copy)
  credit: L. Breiman, J. Friedman, R. Olshen and C. Stone
  positive: digit 1
  hash: '270ec3f08ef463ad'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: led7digit/led7digit.dat
    positive: [1]
