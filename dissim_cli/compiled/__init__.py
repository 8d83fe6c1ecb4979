"""How the pair loops become machine code: Numba kernels that work on many pairs at once."""
