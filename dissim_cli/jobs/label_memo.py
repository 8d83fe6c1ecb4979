"""Remembering what the labels of one-row queries come to.

The rules for labels cost a single row more than its search does, and a service meets the same few
labels again and again.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from dissim_cli.attributes.field import Field, Findings
from dissim_cli.attributes.labels import Labelled

T = TypeVar("T")

_MOST_KEPT = 2**13


class LabelMemo:
    """For one fitted measure. It changes no result, and threads may share it."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return LabelMemo, ()

    def result(self, step: str, field: Field, findings: Findings, work: Callable[[], T]) -> T:
        """What `work` gives. It is kept only if it left nothing in `findings`, such as a note."""
        if field.table.rows > 1 or (cell := _label_in(field)) is None:
            return work()
        key = step, field.name, type(cell), cell
        if (result := self._results.get(key)) is None:
            result = work()
            if findings == Findings():
                if len(self._results) >= _MOST_KEPT:
                    self._results.clear()
                self._results[key] = result
        return result


def _label_in(field: Field) -> Hashable | None:
    if len(field.positions) > 1 or not isinstance(field.attribute, Labelled):
        return None
    return field.table.cells.plain_cell(field.positions[0])
