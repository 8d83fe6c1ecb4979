"""Files and frames to columns. This layer knows names and options, and nothing of types."""
