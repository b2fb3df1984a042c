"""Drawing, without statistics."""
