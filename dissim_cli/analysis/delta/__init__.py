"""The delta-machine of Yuan, Heiser and de Rooij: a lasso on dissimilarities to representatives."""

REPRESENTATIVES = ("pam", "all", "kmeans-a", "kmeans-b")
MEASURES = ("adjusted_euclidean", "gower")
