"""How a table writes its numbers and dates."""

from collections.abc import Mapping
from dataclasses import field

from dissim_cli.frozen import frozen


@frozen
class ParseConventions:
    decimal: str | None = None
    date_orders: Mapping[str, str] = field(default_factory=dict)
    """By attribute: whether the day, the month or the year comes first."""
    settles_doubt: bool = False
    """Whether another table that is ambiguous by itself is taken to share them."""
