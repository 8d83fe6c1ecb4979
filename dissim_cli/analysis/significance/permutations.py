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
_BATCH_CELLS = 2**24  # past this, another pass over the pairs takes the place of more memory


def require_permutations(count: int) -> None:
    if not (isinstance(count, int | np.integer) and 1 <= count <= MOST_PERMUTATIONS):
        raise refusal(
            f"{argument('permutations')} is a whole number from 1 to {MOST_PERMUTATIONS:,}, "
            f"not {count!r}."
        )


def shuffles(values: Array, count: int, seed: int, strata: Ints | None = None) -> Iterator[Array]:
    """Batches of shuffled copies, one to a row. Each batch starts with the values as they are.

    The values are 16-bit, and each stays within its stratum.
    """
    # Sorting is vectorised and shuffling is not. A key is a stratum, random bits and a value.
    random = np.random.default_rng(seed).bit_generator
    strata = np.zeros(len(values), np.int64) if strata is None else strata
    stratum_bits = max(int(strata.max()).bit_length(), 1)
    fixed = strata.astype(np.uint64) << np.uint64(64 - stratum_bits) | values
    random_bits = np.uint64(2 ** (64 - stratum_bits) - 2**16)
    places = np.argsort(np.argsort(strata, kind="stable"))
    step = max(min(_BATCH, _BATCH_CELLS // len(values)) - 1, 63)
    for done in range(0, count, step):
        batch = np.tile(values, (1 + min(step, count - done), 1))
        for copy in batch[1:]:
            keys = random.random_raw(len(values)) & random_bits | fixed
            keys.sort()
            copy[:] = keys.astype(np.uint16)[places]
        yield batch


def p_value(as_extreme: int, permutations: int) -> float:
    return (1 + as_extreme) / (1 + permutations)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them all is as stated."""
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return list(adjusted.tolist())
