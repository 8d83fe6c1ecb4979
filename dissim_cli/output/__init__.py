"""Writing results: one module in `formats` for each file format, and atomic publishing."""
