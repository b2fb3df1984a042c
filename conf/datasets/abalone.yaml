abalone:
  label: Abalone
  family: abalone
  source: UCI Machine Learning Repository, Abalone
  credit: W. Nash, T. Sellers, S. Talbot, A. Cawthorn and W. Ford; donated by S. Waugh
  positive: female
  hash: 'a3f2394c2209fbd0'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: abalone/abalone.data.txt
    positive: [F]
    target: sex
    columns: [sex, length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight,
      rings]
