"""One whole that is spread over several columns, such as a diet or a budget."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
import pydantic

from dissim_cli.arrays import Floats, Ints, row_totals
from dissim_cli.attributes.base import Attribute, Profile, Scaling
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.numbers import blank_cells, read_numbers
from dissim_cli.attributes.statistics import number_profiles
from dissim_cli.blocks.compositions import Compositions
from dissim_cli.frozen import frozen
from dissim_cli.options import Texts
from dissim_cli.text import fold, plural, quote


@frozen
class Parts:
    names: list[str]
    shares: Floats
    """Parts by rows."""

    def take(self, rows: Ints) -> "Parts":
        return Parts(self.names, self.shares[:, rows])


@frozen
class KnownParts:
    names: list[str]


class Shares(Attribute[Parts, KnownParts]):
    """Half the summed differences of two rows' shares, once each row is scaled to add up to 1."""

    name = "shares"
    scale_type = KnownParts
    gathers = True

    columns: Annotated[Texts, pydantic.Field(min_length=1)]
    absent: Literal[""] | None = None

    def sources(self, name: str) -> tuple[str, ...]:
        return self.columns

    @property
    def blank_is_absence(self) -> bool:
        return self.absent is not None

    def parse(self, field: Field) -> Parts:
        names = [field.table.headers[at] for at in field.positions]
        if len(set(field.positions)) < max(len(names), 2):
            message = f"the shares {quote(field.name)} need two columns or more, each named once."
            raise field.refuse(message, "mend its `columns`")
        amounts = self._amounts(field)
        # In the order of the names, so that the order of a table's columns cannot change a sum.
        order = sorted(range(len(names)), key=lambda at: (fold(names[at]), names[at]))
        with np.errstate(invalid="ignore"):
            amounts = np.ldexp(amounts, -np.frexp(amounts.max(axis=0))[1])  # so no sum overflows
            totals = row_totals(amounts[order])
            shares = amounts / totals
        if empty := np.count_nonzero(totals == 0):
            field.note(f"{plural(int(empty), 'row')} of zeros, with no shares, taken as missing")
        return Parts(names, shares)

    def _amounts(self, field: Field) -> Floats:
        amounts = read_numbers(field)
        field.forbid(
            amounts < 0, lambda column, bad: column.refuse_values(bad, "is a negative share")
        )
        if self.blank_is_absence:
            return np.where(blank_cells(field), 0, amounts)
        if field.markers is None and (missing := np.isnan(amounts)).any():
            if (doubtful := blank_cells(field) & ~missing.all(axis=0)).any():
                column, row = np.argwhere(doubtful)[0].tolist()
                raise field.part(column).refuse(
                    "this share is blank and others in its row are not, so it may be 0 or missing.",
                    {"absent": ""},
                    {"missing": [""]},
                    row=row,
                )
        return amounts

    def fit(self, cells: Parts, field: Field, scaling: Scaling) -> KnownParts:
        return KnownParts(cells.names)

    def encode(self, cells: Parts, field: Field, scale: KnownParts) -> Compositions:
        """A pattern may find a second table's columns in another order, or find others."""
        key = fold if len(set(map(fold, scale.names))) == len(scale.names) else str
        places = {key(name): at for at, name in enumerate(cells.names)}
        known = list(map(key, scale.names))
        if odd := sorted(places.keys() ^ set(known)):
            raise field.refuse(
                f"only one of the two tables has {quote(odd[0])} among the shares "
                f"{quote(field.name)}.",
                "give both tables the column, or declare it `ignore`",
            )
        return Compositions(
            names=field.names,
            weight=self.weight,
            observed=~np.isnan(cells.shares[:1]),
            shares=cells.shares[[places[name] for name in known]][None],
        )

    def profiles(self, cells: Parts) -> Iterator[Profile]:
        parts = dict(zip(cells.names, number_profiles(cells.shares), strict=True))
        yield {"missing": int(np.isnan(cells.shares[0]).sum()), "shares": parts}
