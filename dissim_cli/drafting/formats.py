"""What a known format settles about its columns."""

import re

from dissim_cli.drafting.columns import WIDE
from dissim_cli.drafting.guess import Groups, Guess
from dissim_cli.measuring.catalogue import find_measure
from dissim_cli.measuring.record import Measure
from dissim_cli.tables import arrow
from dissim_cli.tables.known_formats import KnownFormat, format_of
from dissim_cli.tables.table import Table


def recognise(table: Table) -> KnownFormat | None:
    """Where its first headers are common words, the cells have to bear the format out."""
    known = format_of(table.headers)
    if known is None or known.cells is None:
        return known
    positions = range(1, len(table.headers))
    cells = table.stacked(positions[next(table.batches(len(positions)))])
    if cells is None or cells.kind not in ("text", "number"):
        return None
    texts, missing = arrow.from_texts(cells.distinct()[0]), known.settings.get("missing", ())
    if not (arrow.matches(texts, known.cells) | arrow.is_among(texts, ["", *missing])).all():
        return None
    are_plain_numbers = arrow.matches(texts, r"\d*").all()
    is_told = known.other_headers and re.fullmatch(known.other_headers, table.headers[1])
    return known if is_told or len(positions) > WIDE or not are_plain_numbers else None


def shared_labels(known: KnownFormat | None) -> Guess | None:
    """The guess for every column, if the format's cells are labels that may look like numbers."""
    if known is None or known.attribute is None or known.attribute["type"] == "numeric":
        return None
    options = {key: value for key, value in known.attribute.items() if key != "type"}
    return Guess(known.attribute["type"], options)


def measure_of(known: KnownFormat | None, groups: Groups) -> Measure | None:
    """The format's usual measure, unless its counts have been transformed."""
    if known is None or "measure" not in known.settings:
        return None
    has_negatives = any(guess.numbers and guess.numbers.has_negatives for _, guess in groups)
    return None if has_negatives else find_measure(known.settings["measure"])
