# The catalogue's sets with text columns or missing values.
defaults:
  - abalone_17_vs_7_10
  - abalone_18_vs_9
  - abalone_19
  - automobile
  - car_good
  - car_very_good
  - chess_0_1_vs_draw
  - chess_3_vs_11
  - flare
  - german
  - hepatitis
  - hypothyroid
  - nursery
  - post_operative
  - saheart
  - splice
