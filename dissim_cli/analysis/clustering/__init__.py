"""Clusters of rows. Every method gives labels; representatives and silhouettes follow alike."""

LINKAGES = ("average", "complete", "single", "weighted", "ward")
METHODS = ("pam", *LINKAGES, "kmeans", "kprototypes")
CHAINS = "chains"
"""What a bound with no method gives: groups that chains of near pairs join."""
