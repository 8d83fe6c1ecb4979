"""Groups of rows that chains of near pairs join, found with no list of all those pairs."""

from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.engine.passes import Engine
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.measuring.thin import thin_rows
from dissim_cli.measuring.tile_source import TileSource
from dissim_cli.search.finding import search_all
from dissim_cli.search.request import Search

_LINKS_PER_ROUND = 3


def linked_groups(
    matrix: TileSource, within: float, engine: Engine, min_compared: float | None = None
) -> Ints:
    """Number the rows of a symmetric matrix alike where a chain of pairs within a bound joins them.

    As in Boruvka's algorithm, each round joins every group to some of those near it. A thin row
    links nothing, and joins the group of its nearest row. It needs SciPy.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = matrix.shape[0]
    thin = np.zeros(count, bool)
    if min_compared is None and isinstance(matrix, PairwiseMatrix):
        thin = thin_rows(matrix.left)
    groups, seeking = np.arange(count), np.flatnonzero(~thin)
    search, resting = Search(_LINKS_PER_ROUND, within, None, min_compared), seeking[:0]
    while len(seeking):
        found = search_all(matrix, search, engine)
        found = found.at(np.flatnonzero(~thin[found.rows]))
        links = np.ones(len(found.rows), bool), (groups[found.rows], groups[found.neighbors])
        groups = connected_components(coo_array(links, (count, count)), directed=False)[1][groups]
        # A row with fewer links has shown all that it has. And since a link is found from either
        # end, one group need not look at all.
        may_have_more = np.bincount(found.rows, minlength=count) == _LINKS_PER_ROUND
        may_have_more[resting] = True
        seeking = np.flatnonzero(may_have_more)
        largest = np.bincount(groups[seeking], minlength=1).argmax()
        resting, seeking = seeking[groups[seeking] == largest], seeking[groups[seeking] != largest]
        search = replace(search, groups=(groups, groups), apart=True, rows=seeking, recurs=True)
    if thin.any():
        nearest = search_all(
            matrix, Search(1, within, rows=np.flatnonzero(thin), recurs=True), engine
        )
        groups[nearest.rows] = groups[nearest.neighbors]
    return np.unique(groups, return_inverse=True)[1]
