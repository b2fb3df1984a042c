"""YAML, overrides or Python arguments in; one typed, validated Experiment out."""
