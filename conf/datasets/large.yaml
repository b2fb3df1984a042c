# The catalogue's sets of more than 20,000 rows. They need the extra `data`.
defaults:
  - nass_crashes
  - police_stops
  - vietnam_insurance
