"""Finding a table's columns by name."""

from collections import defaultdict
from functools import cached_property
from itertools import compress

from dissim_cli.errors import refusal
from dissim_cli.tables.read_options import pattern
from dissim_cli.tables.table import Table
from dissim_cli.text import fold, listing, quote, suggestion


class Headers:
    """Case and outer spaces do not count, unless that makes two names collide."""

    def __init__(self, table: Table) -> None:
        self._table, headers = table, table.headers
        self._folded = list(map(str.lower if "".join(headers).isascii() else fold, headers))

    def all(self, name: str) -> list[int]:
        alike = self._positions.get(fold(name), [])
        return [at for at in alike if self._table.headers[at] == name.strip()] or alike

    def find(self, name: str) -> int | None:
        found = self.all(name)
        if len(found) > 1:
            places = " and ".join(str(at + 1) for at in found[:2])
            raise refusal(
                f"the header {quote(name)} is repeated, in columns {places}.",
                "rename one of them",
                where=self._table.source.where_header(),
            )
        return found[0] if found else None

    def require(self, name: str, asked_by: str, *fixes: str) -> int:
        if (at := self.find(name)) is None:
            headers = self._table.headers
            near = suggestion(name, headers[:2000]) or f" It has {listing(headers)}."
            message = f"there is no column {quote(name)}, which {asked_by} names.{near}"
            raise refusal(message, *fixes, where=self._table.source.where_header())
        return at

    def has(self, name: str) -> bool:
        return fold(name) in self._distinct

    def fitting(self, name: str) -> list[int]:
        """The named columns that fit a pattern."""
        fits = self._folded if name == "*" else map(pattern(name).match, self._folded)
        found = compress(range(len(self._folded)), fits)
        return [at for at in found if self._folded[at]] if "" in self._distinct else list(found)

    @property
    def may_repeat(self) -> bool:
        return len(self._distinct) < len(self._folded)

    @cached_property
    def _distinct(self) -> set[str]:
        return set(self._folded)

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for at, header in enumerate(self._folded):
            positions[header].append(at)
        return positions
