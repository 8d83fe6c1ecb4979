"""Computes the matrix tile by tile, and hands the tiles to consumers. It is never whole here."""
