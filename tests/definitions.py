"""Gower's measure, one pair and one column at a time. It shares no code with the package."""

import math
import statistics
from collections import Counter

import numpy as np


def _mid_rank(value, known):
    ties = known.count(value)
    return sum(other < value for other in known) + (ties + 1) / 2


def _share(difference, spread):
    return min(difference / spread, 1) if spread else float(difference > 0)


def _number_term(x, y, known, scale):
    low, high = min(known), max(known)
    if scale == "none" or (scale == "max_abs" and (low or high)):
        return _share(abs(x - y), 1 if scale == "none" else max(abs(low), abs(high)))
    if low == high:
        return float(x != y)
    if scale == "rank":
        x, y, low, high = (_mid_rank(value, known) for value in (x, y, low, high))
    spread, shifted = high - low, [value - known[0] for value in known]
    if scale == "zscore":
        spread = statistics.stdev(known)
    elif scale == "mean_absolute_deviation":
        spread = statistics.fmean(abs(value - statistics.fmean(shifted)) for value in shifted)
    elif scale == "iqr":
        spread = float(np.subtract(*np.percentile(shifted, [75, 25]))) or spread
    return _share(abs(x - y), spread)


def _ordinal_term(x, y, known, column):
    x, y, *known = (column["levels"].index(level) for level in (x, y, *known))
    if column["scale"] == "levels":
        return abs(x - y) / (len(column["levels"]) - 1)
    if column["scale"] == "observed" or min(known) == max(known) or x == y:
        return _number_term(x, y, known, "range")

    def difference(p, q):
        ties = (max(known.count(p), 1) - 1) / 2 + (max(known.count(q), 1) - 1) / 2
        return abs(_mid_rank(p, known) - _mid_rank(q, known)) - ties

    return _share(difference(x, y), difference(min(known), max(known)))


def _kilometres(p, q):
    lat_p, lon_p, lat_q, lon_q = map(math.radians, (*p[:2], *q[:2]))
    haversine = (
        math.sin((lat_p - lat_q) / 2) ** 2
        + math.cos(lat_p) * math.cos(lat_q) * math.sin((lon_p - lon_q) / 2) ** 2
    )
    return math.hypot(2 * 6371.0088 * math.asin(min(1, haversine**0.5)), (p[2] - q[2]) / 1000)


def edits(x, y):
    """Optimal string alignment, by the textbook's table."""
    cost = np.add.outer(np.arange(len(x) + 1), np.arange(len(y) + 1))
    for i, j in np.ndindex(len(x), len(y)):
        ways = [cost[i, j + 1] + 1, cost[i + 1, j] + 1, cost[i, j] + (x[i] != y[j])]
        if i and j and x[i] == y[j - 1] and x[i - 1] == y[j]:
            ways.append(cost[i - 1, j - 1] + 1)
        cost[i + 1, j + 1] = min(ways)
    return cost[-1, -1] / max(len(x), len(y))


def trigram_distance(x, y):
    x, y = ({*zip(t, t[1:], t[2:], strict=False)} or {t} for t in (x, y))
    return len(x ^ y) / len(x | y)


def terms(x, y, column, known):
    """What two cells that are not missing add: one term, none if skipped, or two for one_hot."""
    kind = column["type"]
    if kind == "numeric":
        return [_number_term(x, y, known, column["scale"])]
    if kind == "datetime":
        return [_number_term(x.timestamp(), y.timestamp(), [k.timestamp() for k in known], "range")]
    if kind == "ordinal":
        return [_ordinal_term(x, y, known, column)]
    if kind == "circular":
        return [min((x - y) % 24, (y - x) % 24) / 12]
    if kind in ("geo", "point"):
        distance = _kilometres if kind == "geo" else math.dist
        return [_share(distance(x, y), max(distance(p, q) for p in known for q in known))]
    if kind == "shares":
        return [sum(abs(p / sum(x) - q / sum(y)) for p, q in zip(x, y, strict=True)) / 2]
    if kind == "text" and column["compare"] != "words":
        return [(edits if column["compare"] == "edit" else trigram_distance)(x, y)]
    if kind == "text":
        x, y = x.split(), y.split()
    if kind == "bits":
        x, y = ([at for at, bit in enumerate(cell) if bit == "1"] for cell in (x, y))
    if kind in ("set", "multiset", "text", "bits"):
        x, y = (Counter(cell if kind == "multiset" else set(cell)) for cell in (x, y))
        return [1 - (x & y).total() / (x | y).total()] if x or y else []
    if column.get("encode"):
        return [float(x != y)] * len({x, y} - {column.get("absent")})
    skips = kind != "symmetric_binary" and x == y == column.get("absent")
    return [] if skips else [float(x != y)]


def gower(cells, schema, reference=None):
    other = reference or cells
    rows, columns = (len(next(iter(table.values()))) for table in (cells, other))
    values = np.zeros((rows, columns))
    for i, j in np.ndindex(rows, columns):
        total = weight = 0.0
        for name, column in schema["columns"].items():
            x, y = cells[name][i], other[name][j]
            if x is not None and y is not None:
                found = terms(x, y, column, [cell for cell in other[name] if cell is not None])
            else:
                found = [1.0] * (schema.get("gaps") == "mismatch" and (x is None) != (y is None))
            total += column["weight"] * sum(found)
            weight += column["weight"] * len(found)
        complete = all(cells[name][i] is not None and other[name][j] is not None for name in cells)
        is_diagonal = reference is None and i == j
        values[i, j] = total / weight if weight else 0 if complete or is_diagonal else math.nan
    return values
