abalone_multi:
  label: Abalone (ages)
  family: abalone
  source: UCI Machine Learning Repository, Abalone
  credit: W. Nash, T. Sellers, S. Talbot, A. Cawthorn and W. Ford; donated by S. Waugh
  note: The ring counts are merged into bands of five, since several occur only once or twice.
  hash: '60a87271735414a0'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: abalone/abalone.data.txt
    columns: [sex, length, diameter, height, whole_weight, shucked_weight, viscera_weight,
      shell_weight, rings]
    merge_labels:
      '01-05': [1, 2, 3, 4, 5]
      '06-10': [6, 7, 8, 9, 10]
      '11-15': [11, 12, 13, 14, 15]
      '16-20': [16, 17, 18, 19, 20]
      '21-29': [21, 22, 23, 24, 25, 26, 27, 29]
