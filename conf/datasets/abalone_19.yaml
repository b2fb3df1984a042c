abalone_19:
  label: Abalone 19
  family: abalone
  source: UCI Machine Learning Repository, Abalone
  credit: W. Nash, T. Sellers, S. Talbot, A. Cawthorn and W. Ford; donated by S. Waugh
  positive: 19 rings
  hash: '2ad6adcf8fc0c43c'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: abalone/abalone.data.txt
    positive: [19]
    columns: [sex, length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight,
      rings]
