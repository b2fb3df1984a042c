"""Output kinds that make tables, and the formats that tables are written in."""
