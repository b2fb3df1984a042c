# The eight data sets of the SNN-DPC-OF experiments.
defaults:
  - wine
  - glass
  - libra
  - segment
  - haberman
  - vehicle
  - ecoli
  - yeast
