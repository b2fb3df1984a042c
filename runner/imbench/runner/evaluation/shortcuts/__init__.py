"""Faster ways to the predictions that a plain search over a known classifier would make."""
