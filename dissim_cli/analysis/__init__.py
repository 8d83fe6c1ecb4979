"""Findings from the pairs: checks, clusters, maps, the report and the delta-machine."""
