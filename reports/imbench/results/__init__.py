"""What a run produces: its config, the manifest, the scores and the result folder."""
