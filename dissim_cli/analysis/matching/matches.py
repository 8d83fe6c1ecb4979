"""`match`: from two tables to their matches, and how well those balance the columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dissim_cli.analysis.matching.balance import balance
from dissim_cli.analysis.matching.graph import Edges
from dissim_cli.analysis.matching.limits import WellCompared, read_calipers
from dissim_cli.analysis.matching.optimum import SPARE_CANDIDATES, best_matches
from dissim_cli.engine.machine import require_memory
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal, require_extra
from dissim_cli.frozen import frozen
from dissim_cli.jobs.neighbors import Neighbors, Query
from dissim_cli.jobs.rows import RowInputs, open_rows
from dissim_cli.output.records import Batch
from dissim_cli.search.finding import search_all
from dissim_cli.search.request import Found, Search
from dissim_cli.text import plural
from dissim_cli.wording import argument, command

MOST_K = 100
_BYTES_PER_CANDIDATE, _USUAL_CANDIDATES = 80, 40


@frozen
class Matches:
    table: Batch
    summary: dict[str, Any]


def match(
    inputs: RowInputs, query: Query, widths: Mapping[str, float], engine: Engine, notes: Notes
) -> Matches:
    """`widths` are the calipers, by column."""
    require_extra("analysis", command("match"))
    if (k := query.k or 1) > MOST_K:
        raise refusal(f"a row takes at most {MOST_K} matches, not {k:,}.")
    rows = open_rows(inputs, notes, [*query.keep, *widths], query.by)
    if (job := rows.job) is None or job.right is None:
        raise refusal(f"matches come from a second table, which {argument('against')} names.")
    columns, (count, available) = Neighbors(rows, query), rows.matrix.shape
    needed = _BYTES_PER_CANDIDATE * count * k * min(k + _USUAL_CANDIDATES, available)
    require_memory(needed, f"matching {count:,} rows", f"a smaller {argument('k')}")

    ungrouped = [np.zeros(size, np.int64) for size in rows.matrix.shape]
    calipers = read_calipers(
        rows, rows.groups(query.by, argument("by")) if query.by else ungrouped, widths
    )
    groups = calipers.groups()
    usable = np.flatnonzero(~rows.thin(query.min_compared, "are nobody's match") & (groups[1] >= 0))
    is_limited = bool(query.by) or min(side.min() for side in groups) < 0
    search = Search(
        k + SPARE_CANDIDATES, query.within, groups if is_limited else None, query.min_compared
    )
    nearest = Edges(*search_all(rows.matrix, search, engine))
    allowed = WellCompared.of(rows.matrix, job.left, job.right, query.min_compared or 0)
    found = Found(*best_matches(allowed, nearest, k, usable, search.limit(1), calipers, engine))

    counts = np.bincount(found.rows, minlength=count)
    if (unmatched := np.flatnonzero(counts == 0)).size:
        first = rows.ids[0].quoted(int(unmatched[0]))
        notes.add(f"{plural(len(unmatched), 'row')} with no match; the first is {first}")
    if (short := np.flatnonzero((counts > 0) & (counts < k))).size:
        notes.add(f"{plural(len(short), 'row')} with fewer than {k} matches")
    summary = rows.provenance | {
        "limits": {"k": k, "within": query.within, "by": list(query.by), "calipers": dict(widths)},
        "matches": len(found.rows),
        "total": float(found.values.sum()),
        "unmatched": rows.ids[0].to_list(unmatched),
        "partly_matched": rows.ids[0].to_list(short),
        "balance": balance(job, found.rows, found.neighbors),
    }
    return Matches(columns.batch(found), summary)
