"""Matrices that were computed earlier, by dissim or by another program."""
