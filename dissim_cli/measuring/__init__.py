"""One record for each measure, and in `loops` the kernels that evaluate the records.

The records import no NumPy, because help and shell completion read them.
"""
