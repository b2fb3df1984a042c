"""What a run produces: predictions, metrics, the manifest and the result folder."""
