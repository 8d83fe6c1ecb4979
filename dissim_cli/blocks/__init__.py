"""Encoded tables. Every attribute type comes down to one of a few kinds of block, and each kind
says what its columns add to a pair's dissimilarity."""
