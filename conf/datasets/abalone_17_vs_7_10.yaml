abalone_17_vs_7_10:
  label: Abalone 17 vs 7-10
  family: abalone
  source: UCI Machine Learning Repository, Abalone
  credit: W. Nash, T. Sellers, S. Talbot, A. Cawthorn and W. Ford; donated by S. Waugh
  positive: 17 rings, against 7 to 10
  hash: '5471a750975b2fe2'
  loader:
    _target_: imbench.datasets.catalogue.bundled.read_bundled
    files: abalone/abalone.data.txt
    positive: [17]
    negative: [7, 8, 9, 10]
    columns: [sex, length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight,
      rings]
