"""The libraries' boosted trees, with leaves small enough for an undersampled training set."""
