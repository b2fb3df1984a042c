"""Output kinds that make figures. Only canvas.py imports matplotlib, and only to draw."""
