"""The one search. It takes the tree where that prunes, and otherwise scans."""

from collections.abc import Callable

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.measuring.families import family_of
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.measuring.tile_source import TileSource
from dissim_cli.search.eligibility import Eligibility
from dissim_cli.search.plan import Plan
from dissim_cli.search.request import Found, Search, join
from dissim_cli.search.scan import RowScan, scan_triangle
from dissim_cli.search.tree import SearchTree
from dissim_cli.search.tree_search import TreeSearch

LEAST_TREE_ROWS = 4000
"""For up to 8 columns. A wider table must be longer before a tree pays, by up to four times."""
LEAST_TREE_QUERIES = 300
"""Building a tree costs about as much as scanning for so many rows."""
MOST_TREE_COLUMNS = 256
TREE_PAIR_COST = 2.5
"""Of a pair that is computed in the tree, in pairs that are computed in a scan."""
_PROBES = 48
_MOST_HELD = 2**24
"""Neighbours in memory at once, where their number is known."""
_BAND_LINES = 2**21


def search_all(matrix: TileSource, search: Search, engine: Engine) -> Found:
    batches: list[Found] = []
    search_rows(matrix, search, engine, batches.append)
    return join(batches)


def search_rows(
    matrix: TileSource,
    search: Search,
    engine: Engine,
    take: Callable[[Found], None],
    foresee: Callable[[float], None] = lambda lines: None,
) -> None:
    """Pass on the neighbours in batches, in the order of the rows.

    Before the work, `foresee` is told about how many there will be, and may refuse by raising.
    """
    eligibility = Eligibility(matrix, search)
    queries, candidates = eligibility.queries.included(), eligibility.candidates.included_count
    if search.rows is not None:
        queries = np.intersect1d(queries, search.rows, assume_unique=True)
    if not len(queries) or not candidates:
        return
    k, limit = min(search.k or 0, candidates), search.limit(matrix.sign)
    is_triangle = matrix.mirrored and search.groups is None and search.rows is None
    plan: Plan | None = _tree_search(matrix, search, eligibility, queries, k, is_triangle)
    is_triangle &= plan is None
    plan = plan or RowScan(matrix, eligibility, k, limit)

    per_row = float(k or candidates)
    if search.within is not None and per_row * len(queries) > _MOST_HELD:
        per_row = _sampled_lines(plan, queries, per_row)
    foresee(per_row * len(queries))
    if is_triangle and max(per_row, k) * len(queries) <= _MOST_HELD:
        take(scan_triangle(matrix, eligibility, k, limit, engine))
        return
    with engine.progress("searching", len(queries)) as advance:
        done, band = 0, max(_MOST_HELD // k if k else int(_BAND_LINES / max(per_row, 8)), 1)
        while done < len(queries):
            take(found := plan.find(queries[done : done + band], engine.executor, advance))
            done += band
            if not k:  # follow how many neighbours the rows turn out to have
                band = max(min(2 * band, band * _BAND_LINES // max(len(found.rows), 1)), 1)


def _tree_search(
    matrix: TileSource,
    search: Search,
    eligibility: Eligibility,
    queries: Ints,
    k: int,
    is_triangle: bool,
) -> TreeSearch | None:
    """None where a scan would be faster."""
    side, candidates = eligibility.candidates, eligibility.candidates.included_count
    if not isinstance(matrix, PairwiseMatrix) or candidates < LEAST_TREE_ROWS:
        return None
    family, reference = family_of(matrix.config), matrix.right
    groups = None if search.apart else side.groups
    recurs = search.recurs and groups is None
    least_rows = LEAST_TREE_ROWS * min(reference.width / 8, 4)
    if not recurs and (len(queries) < LEAST_TREE_QUERIES or candidates < least_rows):
        return None
    if reference.width > MOST_TREE_COLUMNS:
        return None
    key = "bounds of one row", matrix.config
    bounds = reference.derived(key, lambda: family.bounds(*[reference.take(np.arange(1))] * 2))
    if bounds is None:
        return None
    scanned = candidates / (1 + is_triangle)
    if groups is not None and search.groups:
        sizes = np.bincount(groups[side.included()], minlength=int(search.groups[0].max()) + 1)
        scanned = float(sizes[search.groups[0][queries]].mean())
        if scanned < LEAST_TREE_ROWS / 4:
            return None

    def build() -> SearchTree:
        return SearchTree.build(family, reference, side.included(), groups)

    is_shared = search.groups is None or (search.apart and search.groups[1].min() >= 0)
    tree = (
        reference.derived(("tree", matrix.config, eligibility.key), build) if is_shared else build()
    )
    plan = TreeSearch(matrix, eligibility, tree, k, search.limit(matrix.sign))
    if len(queries) <= _PROBES and bounds.is_exact:
        return plan
    return plan if plan.probe(_spread(queries, _PROBES), scanned / TREE_PAIR_COST) else None


def _sampled_lines(plan: Plan, queries: Ints, most_per_row: float) -> float:
    """The mean number of neighbours in a sample of the rows, without the one that has most."""
    sample, counts = _spread(queries, _PROBES), list[int]()
    step = max(int(_BAND_LINES / most_per_row), 1)
    for first in range(0, len(sample), step):
        rows = sample[first : first + step]
        found = plan.find(rows, Threads(1), lambda done: None)
        counts += np.bincount(rows.searchsorted(found.rows), minlength=len(rows)).tolist()
    return (sum(counts) - max(counts)) / max(len(counts) - 1, 1)


def _spread(rows: Ints, count: int) -> Ints:
    """A sample that is the same in every run."""
    if len(rows) <= count:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, count, replace=False))
