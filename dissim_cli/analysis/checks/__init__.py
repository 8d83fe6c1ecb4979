"""The schema's checks, as a gate for a pipeline. Each kind has a module with an `evaluate`."""
