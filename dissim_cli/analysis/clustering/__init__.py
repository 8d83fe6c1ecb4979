"""Clusters of rows. Every method gives labels; representatives and silhouettes follow alike."""

LINKAGES = ("average", "complete", "single", "weighted", "ward")
METHODS = ("pam", *LINKAGES, "kmeans", "kprototypes")
