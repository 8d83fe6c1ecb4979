"""How the checks speak of rows and shares."""

from dissim_cli.arrays import Ints
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.text import plural

SHOWN = 20
"""The most findings that a check puts into words."""
_EXAMPLES = 5


def capped(lines: list[str], count: int) -> list[str]:
    """`count` is how many lines there could be."""
    return lines[:SHOWN] + [f"and {count - SHOWN:,} more"] * (count > SHOWN)


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def count_and_share(count: int, noun: str, total: int) -> str:
    return f"{plural(count, noun)} ({percent(count / total)})"


def one_row(dataset: Dataset, row: int) -> str:
    source = dataset.table.source
    return f"row {_name(dataset, row)}" + (f" ({source.line_of(row)})" if source.is_text else "")


def some_rows(dataset: Dataset, rows: Ints) -> str:
    names = [_name(dataset, row) for row in rows[:_EXAMPLES].tolist()]
    return f"row{'s' * (len(rows) > 1)} " + ", ".join(names + ["..."] * (len(rows) > _EXAMPLES))


def _name(dataset: Dataset, row: int) -> str:
    return str(row + 1) if dataset.ids.are_row_numbers else dataset.ids.quoted(row)
