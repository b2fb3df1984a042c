"""Ensembles that fit each member on a balanced sample of the rows."""
