"""Permutation tests on a matrix."""
