"""The schema's checks, as a gate for a pipeline."""
