"""From an experiment to folds, cells, keys and tasks."""
