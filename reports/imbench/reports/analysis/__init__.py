"""Numbers, without drawing."""
