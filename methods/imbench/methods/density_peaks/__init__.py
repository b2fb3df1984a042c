"""Density-peak clustering and the samplers built on it."""
