"""A calibrated blend of a few different models."""
