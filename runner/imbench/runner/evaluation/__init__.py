"""What a worker does with one task."""
