"""Drafting a schema from a table. Guesses belong here alone, where the user reads each one."""
