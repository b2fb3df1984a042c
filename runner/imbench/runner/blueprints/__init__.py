"""Build an estimator, carry it to a worker, say what identifies it, and whether it may run."""
