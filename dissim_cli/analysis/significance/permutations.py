"""What the permutation tests share: shuffles, and p-values."""

from collections.abc import Iterator, Sequence

import numpy as np

from dissim_cli.arrays import Array, Ints
from dissim_cli.errors import refusal
from dissim_cli.wording import argument

MOST_PERMUTATIONS = 1_000_000
SLACK = 1e-12
"""Of a statistic's scale. A permutation that ties must count, however its sum was rounded."""
_BATCH = 1024
_BATCH_CELLS = 2**26


def require_permutations(count: int) -> None:
    if not (isinstance(count, int | np.integer) and 1 <= count <= MOST_PERMUTATIONS):
        raise refusal(
            f"{argument('permutations')} is a whole number from 1 to {MOST_PERMUTATIONS:,}, "
            f"not {count!r}."
        )


def shuffles(values: Array, count: int, seed: int, strata: Ints | None = None) -> Iterator[Array]:
    """Batches of shuffled copies, one to a row. Each batch starts with the values as they are.

    A value stays within its stratum.
    """
    random = np.random.default_rng(seed)
    parts: list[Ints] = []
    if strata is not None:
        # Strata of one size are shuffled in one call, since there may be thousands.
        order = np.argsort(strata, kind="stable")
        sizes = np.bincount(strata)[strata[order]]
        parts = [order[sizes == size].reshape(-1, size) for size in np.unique(sizes[sizes > 1])]
    step = max(min(_BATCH, _BATCH_CELLS // len(values)) - 1, 63)
    for done in range(0, count, step):
        batch = np.tile(values, (1 + min(step, count - done), 1))
        for copy in batch[1:]:
            if strata is None:
                copy[:] = values[random.permutation(len(values))]
            for part in parts:
                copy[part] = values[random.permuted(part, axis=1)]
        yield batch


def p_value(as_extreme: int, permutations: int) -> float:
    return (1 + as_extreme) / (1 + permutations)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them all is as stated."""
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return list(adjusted.tolist())
