"""Tables and figures as files, in a print style."""
