abalone_18_vs_9:
  label: Abalone 18 vs 9
  family: abalone
  source: UCI Machine Learning Repository, Abalone
  credit: W. Nash, T. Sellers, S. Talbot, A. Cawthorn and W. Ford; donated by S. Waugh
  positive: 18 rings, against 9
  hash: '5858eb27d6b4d2c0'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: abalone/abalone.data.txt
    positive: [18]
    negative: [9]
    columns: [sex, length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight,
      rings]
