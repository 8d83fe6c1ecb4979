"""What the model of clusters and the delta-machine's share: opening one, and its prototypes."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from pydantic import ValidationError

from dissim_cli.analysis.indicators import Coding, nominal_weight
from dissim_cli.analysis.prototypes import Prototypes
from dissim_cli.analysis.rare_labels import KeptLabels
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.labels import Categories, Flags
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import DissimError, InputError, Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.fitted import EncodedDataset, FittedMeasure
from dissim_cli.jobs.job import Job
from dissim_cli.jobs.new_columns import LongReference, new_columns
from dissim_cli.jobs.stored import fitted_document, fitted_from, rows_document, rows_from
from dissim_cli.measuring.thin import rows_below, thin_limit
from dissim_cli.schema.reading import read_table
from dissim_cli.tables import contents
from dissim_cli.tables.opening import TableSource
from dissim_cli.text import listing, plural, printable, quote
from dissim_cli.wording import command

ModelSource = str | os.PathLike[str] | Mapping[str, Any]


VERSION = 2
"""Of both kinds of model, since they share most of their parts."""


@frozen
class ModelFormat:
    kind: str
    made_by: str
    """The command."""
    from_version_1: Callable[[Mapping[str, Any]], Mapping[str, Any]] | None = None

    def heading(self) -> dict[str, Any]:
        return {"kind": self.kind, "format_version": VERSION}

    def open(self, source: ModelSource) -> "StoredModel":
        document: Any = dict(source) if isinstance(source, Mapping) else None
        name = "the model"
        if isinstance(source, str | os.PathLike):
            contents.require_existing(path := Path(source))
            name = printable(str(path))
            with suppress(orjson.JSONDecodeError, InputError, IsADirectoryError):
                document = orjson.loads(contents.decode(path.read_bytes(), str(path)))
        if not isinstance(document, dict) or document.get("kind") != self.kind:
            raise refusal(
                f"it is not a model from {command(self.made_by)}, or is damaged.", where=name
            )
        stored, version = StoredModel(name, document), document.get("format_version")
        if version == 1 and self.from_version_1:
            with stored.reading():
                return StoredModel(name, self.from_version_1(document))
        if version != VERSION:
            message = f"its version is {quote(str(version))}, and this dissim reads {VERSION}."
            raise refusal(message, "upgrade dissim", where=name)
        return stored


@frozen
class StoredModel:
    name: str
    document: Mapping[str, Any]
    unlisted: EncodedTable | None = None
    """The reference's rows in the last attributes, where a long table has brought those."""

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Whatever goes wrong in here is the document's fault."""
        try:
            yield
        except DissimError:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            reason = printable(_reason(error)[:120])
            raise refusal(
                f"the model is damaged ({reason}).", "make it again", where=self.name
            ) from None

    @cached_property
    def fitted(self) -> FittedMeasure:
        with self.reading():
            return fitted_from(self.document, self.name)

    def with_columns_of(self, source: TableSource) -> tuple["StoredModel", TableSource]:
        """A long table and the model of one are compared on the union of their columns."""
        if not self.fitted.schema.long:
            return self, source
        table = read_table(source, self.fitted.schema)
        with self.reading():
            new = new_columns(table, self.document, self.fitted)
        if new.document == self.document:
            return self, new.table
        return StoredModel(self.name, new.document, new.unlisted), new.table

    def read(self, fitted: FittedMeasure, source: TableSource, notes: Notes) -> EncodedDataset:
        """New rows. A note names those that are thin beside the rows that made the model."""
        with self.reading():
            limit = float(self.document["thin_below"])
        data = fitted.read(source, notes)
        if (thin := np.flatnonzero(rows_below(data.compared, limit))).size:
            notes.add(
                f"{plural(len(thin), 'thin row')}, with under half of the usual cells to go by: "
                + listing(list(map(str, data.ids.to_list(thin))), 5)
            )
        return data

    def prototypes(
        self,
        stored: Mapping[str, Any],
        like: EncodedTable,
        count: int,
        averaged: bool = False,
    ) -> Prototypes:
        """`like` is any table under the model's measure."""
        config = self.fitted.config
        with self.reading():
            coding = self._coding(stored["indicators"], like) if averaged else None
            encoded, one_row = stored["encoded"], like.take(np.arange(1))
            if self.unlisted:  # where all rows are alike, so is any centre of theirs
                added = self.unlisted.take(np.zeros(count, np.int64))
                encoded = encoded + rows_document(coding.numbers(added) if coding else added)
            template = coding.numbers(one_row) if coding else one_row
            rows = rows_from(encoded, template, count, self.fitted.schema.long is not None)
            if damaged := [block.name for block in rows.blocks if not _is_sound(block)]:
                raise ValueError(f"the cells or the scale of {quote(damaged[0])}")
        return Prototypes(config, rows, coding)

    def _coding(self, listed: Any, like: EncodedTable) -> Coding:
        """`listed` is "all", or each column's codes of the labels that have an indicator."""
        config, columns = self.fitted.config, like.of_kind(Categories)
        if listed == "all":
            listed = {column.name: range(column.states) for column in columns}
        if self.unlisted:
            listed = {**listed, **Coding.of(self.unlisted, config).labels}
        labels = {c.name: np.array(listed[c.name], np.int64).reshape(-1) for c in columns}
        return Coding(nominal_weight(config), labels)


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}"
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)


def _is_sound(block: Block) -> bool:
    if isinstance(block, Numbers):
        agrees = np.array_equal(np.isfinite(block.values), block.observed)
        return agrees and bool((block.spreads >= 0).all()) and 0 <= block.weight < np.inf
    if isinstance(block, Categories):
        return np.array_equal(block.codes >= 0, block.observed) and (block.codes >= -1).all().item()
    return not (isinstance(block, Flags) and (block.present & ~block.observed).any())


def stored_parts(job: Job, *prototypes: Prototypes) -> list[dict[str, Any]]:
    """The fitted measure, and then each set of prototypes, as parts of a model's document."""
    kept = KeptLabels.of(job, prototypes)
    parts = [fitted_document(kept.fitted())]
    parts[0]["long"] = LongReference.of(job).model_dump() if job.schema.long else None
    parts[0]["thin_below"] = thin_limit(job.left)
    for part in map(kept.renumbered, prototypes):
        parts.append({"encoded": rows_document(part.rows)})
        if part.coding:
            parts[-1]["indicators"] = {name: c.tolist() for name, c in part.coding.labels.items()}
    return parts
