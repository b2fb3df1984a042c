"""Quinlan's C4.5 decision tree for numeric features."""
