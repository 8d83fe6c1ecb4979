"""Exact search for each row's nearest rows. `finding` chooses between the tree and the scan."""
