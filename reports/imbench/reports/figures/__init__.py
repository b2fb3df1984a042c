"""Output kinds that make figures. Matplotlib is imported only when one is painted."""
