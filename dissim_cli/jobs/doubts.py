"""Tables that could be read in two ways. Each stops until the schema says which."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dissim_cli.attributes.base import Attribute
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.numbers import blank_cells, read_numbers
from dissim_cli.attributes.tallies import blanks_may_be_zeros
from dissim_cli.errors import refusal
from dissim_cli.schema.binding import Run
from dissim_cli.schema.model import Schema
from dissim_cli.tables.long import LongSource
from dissim_cli.tables.table import Table
from dissim_cli.text import quote


def refuse_doubtful_zeros(
    table: Table, runs: Sequence[tuple[Attribute[Any, Any], Field, Any]]
) -> None:
    """For a measure of counts, where skipping blanks that are zeros would hide every difference."""
    fields = [
        field
        for attribute, field, _ in runs
        if attribute.may_hold_counts and attribute.weight
        if field.markers is None and not attribute.blank_is_absence
    ]
    if not (fields and table.source.is_text) or isinstance(table.source, LongSource):
        return
    if (blanks := np.concatenate([blank_cells(field) for field in fields])).any():
        if blanks_may_be_zeros(np.concatenate([read_numbers(field) for field in fields]), blanks):
            raise refusal(
                "its counts have many blanks and no 0, so a blank may mean 0 or missing.",
                'declare them as {type: numeric, absent: ""}   (if a blank is 0)',
                'missing: [""]   (if it is missing)',
                where=table.source.where(),
            )


def refuse_doubtful_blank_rows(table: Table, runs: Sequence[Run], schema: Schema) -> None:
    if not table.source.blank_lines or schema.csv.blank_rows is not None:
        return
    if ticked := [run.names[0] for run in runs if run.attribute.blank_is_absence]:
        raise refusal(
            f"this row is blank. As a blank in {quote(ticked[0])} means absence, it may be a row "
            "with nothing ticked, or no row at all.",
            "csv: {blank_rows: keep}",
            "csv: {blank_rows: skip}",
            where=f"{table.source.where()}, {table.source.line_word} {table.source.blank_lines[0]}",
        )
