"""`compare`: what works on one data set, and the pipeline that does it."""
