"""Giving each row reference rows of its own, with the least total dissimilarity."""
