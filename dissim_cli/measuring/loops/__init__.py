"""The pair loops, one module for each family of measures. Each of those provides:

- `fit(method, reference)`: the method with whatever it learns from the reference.
- `TileKernel(method, left, right).fill(window, out)`: a tile's values, and whether any is NaN.
- `column_terms(method, left, right)`: what each column adds to the value of one pair.
"""
