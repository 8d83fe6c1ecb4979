"""The delta-machine of Yuan, Heiser and de Rooij: a lasso on dissimilarities to representatives."""

from typing import Literal, get_args

Representatives = Literal["pam", "all", "kmeans-a", "kmeans-b"]
REPRESENTATIVES = get_args(Representatives)
MEASURES = ("adjusted_euclidean", "gower")
