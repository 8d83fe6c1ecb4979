"""The tests of one column. Each is of classes that both tables define alike, so it stays exact."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from dissim_cli.analysis.checks.drift import chance
from dissim_cli.analysis.checks.phrases import percent
from dissim_cli.analysis.checks.values import Counts, ItemValues, LabelValues, OrderedValues, Values
from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.frozen import frozen
from dissim_cli.text import plural

RARE = 10
"""A class with fewer rows in both tables together is too small to test alone."""
_EVEN_BINS = 16


@frozen
class Test:
    """Of one or more classes of rows."""

    topic: Literal["missing", "unseen", "values"]
    p_values: Floats
    """Each allows for the other classes."""
    shares: Floats
    """How much of the table has moved into each class or out of it."""
    explain: Callable[[int], tuple[str, Mask]]
    """For a class: what happened, and the rows of DATA where the surplus lies."""
    new: Mask | bool = False
    """The classes that the reference lacks."""


def missing_test(mine: Mask, theirs: Mask) -> Iterator[Test]:
    """The masks are where the cells are missing."""
    counts = Counts(np.array([mine.sum()]), np.array([theirs.sum()]))
    if not (counts.mine + counts.theirs).any():
        return
    now, before = mine.mean(), theirs.mean()
    words = f"missing cells {_went(before, now)}"
    p_values = chance.of_counts(*counts, len(mine), len(theirs))
    yield Test(
        "missing", p_values, np.abs([now - before]), lambda _: (words, mine == (now > before))
    )


def value_tests(values: Values, n: int, m: int) -> Iterator[Test]:
    """`n` and `m` count the rows that are not missing."""
    if isinstance(values, OrderedValues):
        if values.has_levels:
            yield _new_labels_test(values, n, m)
        elif values.has_range:
            yield _range_test(values, n, m)
        yield from _order_tests(values, n, m)
    elif isinstance(values, LabelValues):
        yield from _label_tests(values, n, m)


def _unseen_test(values: Values, count: int, p_value: float, n: int) -> Test:
    def explain(_: int) -> tuple[str, Mask]:
        return f"{plural(count, 'row')} {values.unseen_in_words()}", values.unseen()

    return Test("unseen", np.array([p_value]), np.array([count / n]), explain, new=True)


def _range_test(values: OrderedValues, n: int, m: int) -> Test:
    count = int(values.unseen().sum())
    return _unseen_test(values, count, chance.of_outside(count, n, m), n)


def _new_labels_test(values: Values, n: int, m: int) -> Test:
    mine, theirs = values.counts
    count = int(mine[theirs == 0].sum())
    return _unseen_test(values, count, chance.of_new_labels(count, mine + theirs, n, m), n)


def _class_test(counts: Counts, n: int, m: int, explain: Callable[[int], tuple[str, Mask]]) -> Test:
    tested = counts.mine + counts.theirs >= RARE
    p_values = np.ones(len(tested))
    p_values[tested] = chance.of_counts(counts.mine[tested], counts.theirs[tested], n, m)
    shares = np.abs(counts.mine / n - counts.theirs / m)
    are_complements = len(tested) == 2 and counts.mine.sum() + counts.theirs.sum() == n + m
    return Test(
        "values", p_values * (1 if are_complements else max(tested.sum(), 1)), shares, explain
    )


def _order_tests(values: OrderedValues, n: int, m: int) -> Iterator[Test]:
    """Kolmogorov and Smirnov's test sees a shift. Bins see a few rows in a tail or at one value."""
    distinct, word = values.distinct, values.word
    mine, theirs = (np.cumsum(counts) for counts in values.counts)
    edges = _bin_edges(mine + theirs)
    bins = Counts(*(np.add.reduceat(counts, edges[:-1]) for counts in values.counts))
    surplus = bins.mine / n - bins.theirs / m
    differences = mine / n - theirs / m
    widest = int(np.abs(differences).argmax())
    distance = abs(float(differences[widest]))

    def ends_of(at: int) -> tuple[float, float]:
        return distinct[edges[at]], distinct[edges[at + 1] - 1]

    def rows_in(at: int) -> Mask:
        low, high = ends_of(at if surplus[at] > 0 else int(surplus.argmax()))
        return np.asarray((low <= values.mine) & (values.mine <= high))

    def explain_shift(_: int) -> tuple[str, Mask]:
        before, now = distinct[theirs.searchsorted(m / 2)], distinct[mine.searchsorted(n / 2)]
        if before != now:
            words = f"median {word(before)} to {word(now)}"
        else:
            went = _went(1 - theirs[widest] / m, 1 - mine[widest] / n)
            words = f"values above {word(distinct[widest])} {went}"
        return f"{values.part} {words}".lstrip(), rows_in(int(surplus.argmax()))

    def explain_bin(at: int) -> tuple[str, Mask]:
        low, high = ends_of(at)
        what = f"the value {word(low)}" if low == high else f"values of {word(low)} to {word(high)}"
        went = _went(bins.theirs[at] / m, bins.mine[at] / n)
        return f"{values.part} {what} {went}".lstrip(), rows_in(at)

    p_value = chance.of_kolmogorov_smirnov(distance, n, m)
    yield Test("values", np.array([p_value]), np.array([distance]), explain_shift)
    yield _class_test(bins, n, m, explain_bin)


def _bin_edges(reached: Ints) -> Ints:
    """Even bins that halve towards each end. A frequent value is a bin of its own.

    `reached` is the number of rows up to and with each distinct value.
    """
    total = int(reached[-1])
    tails = total / _EVEN_BINS / 2.0 ** np.arange(1, 40)
    tails = tails[tails >= RARE]
    ranks = np.concatenate([tails, np.arange(1, _EVEN_BINS) * total / _EVEN_BINS, total - tails])
    cuts = reached.searchsorted(ranks)
    sizes = reached[cuts] - np.where(cuts, reached[cuts - 1], 0)
    return np.unique(np.concatenate([[0, len(reached)], cuts + 1, cuts[sizes >= RARE]]))


def _label_tests(values: LabelValues, n: int, m: int) -> Iterator[Test]:
    mine, theirs = values.counts
    surplus, is_rare = mine / n - theirs / m, mine + theirs < RARE

    def explain_label(at: int) -> tuple[str, Mask]:
        """With the label that has moved most the other way."""
        other = int((surplus * -np.sign(surplus[at])).argmax())
        shown = [at] if surplus[at] * surplus[other] >= 0 or is_rare[other] else [at, other]
        words = (
            f"{values.word(label)} {_went(theirs[label] / m, mine[label] / n)}" for label in shown
        )
        grown = max(shown, key=surplus.__getitem__)
        is_grown = (np.arange(len(mine)) == grown) & (surplus > 0)
        return ", ".join(words), values.rows_with(is_grown)

    each_label = _class_test(values.counts, n, m, explain_label)
    if isinstance(values, ItemValues):  # a row's items are not independent, as these two assume
        yield Test("values", each_label.p_values, each_label.shares, explain_label, theirs == 0)
        yield from _rare_items_test(values, is_rare, n, m)
        return
    if not values.are_open:
        yield _new_labels_test(values, n, m)
    yield each_label
    is_common = (mine + theirs) * min(n, m) / (n + m) >= RARE
    cells = Counts(*(np.append(c[is_common], c[~is_common].sum()) for c in values.counts))
    if (cells.mine[-1] + cells.theirs[-1]) * min(n, m) / (n + m) < RARE:
        cells = Counts(cells.mine[:-1], cells.theirs[:-1])
    if len(cells.mine) > 2 and cells.mine.any() and cells.theirs.any():
        distance = np.abs(cells.mine / n - cells.theirs / m).sum() / 2
        p_values, most = np.array([chance.of_chi_square(*cells)]), int(np.abs(surplus).argmax())
        yield Test("values", p_values, np.array([distance]), lambda _: explain_label(most))


def _rare_items_test(values: ItemValues, is_rare: Mask, n: int, m: int) -> Iterator[Test]:
    sides = zip(values.holders, (values.mine, values.theirs), strict=True)
    mine, theirs = (len(np.unique(rows[is_rare[items]])) for rows, items in sides)
    words = f"rows with a rare item {_went(theirs / m, mine / n)}"
    if mine + theirs:
        p_values = chance.of_counts(np.array([mine]), np.array([theirs]), n, m)
        shares = np.abs([mine / n - theirs / m])
        yield Test(
            "unseen", p_values, shares, lambda _: (words, values.rows_with(is_rare)), not theirs
        )


def _went(before: float, now: float) -> str:
    return f"went from {percent(before)} to {percent(now)}"
