"""Attribute types: each module in `types` declares one's options, parsing, scale and profile."""
