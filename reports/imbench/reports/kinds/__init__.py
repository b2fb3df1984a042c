"""The output kinds. Matplotlib is imported only when a figure is painted."""
