"""What the model of clusters and the delta-machine's share: opening one, and its prototypes."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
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
from dissim_cli.jobs.fitted import EncodedDataset, FittedMeasure
from dissim_cli.jobs.job import Job
from dissim_cli.jobs.stored import fitted_document, fitted_from, rows_document, rows_from
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.thin import observed_weights
from dissim_cli.tables import contents
from dissim_cli.tables.opening import TableSource
from dissim_cli.text import listing, plural, printable, quote
from dissim_cli.wording import command

ModelSource = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class ModelFormat:
    kind: str
    version: int
    made_by: str
    """The command."""

    def heading(self) -> dict[str, Any]:
        return {"kind": self.kind, "format_version": self.version}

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
        if (version := document.get("format_version")) != self.version:
            message = f"its version is {quote(str(version))}, and this dissim reads {self.version}."
            raise refusal(message, "upgrade dissim", where=name)
        return StoredModel(name, document)


@dataclass(frozen=True)
class StoredModel:
    name: str
    document: dict[str, Any]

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

    def fitted(self) -> FittedMeasure:
        with self.reading():
            return fitted_from(self.document, self.name)

    def read(self, fitted: FittedMeasure, source: TableSource, notes: Notes) -> EncodedDataset:
        """New rows. A note names those that are thin beside the rows that made the model."""
        with self.reading():
            limit = float(self.document.get("thin_below", 0))
        data = fitted.read(source, notes)
        if (thin := np.flatnonzero(observed_weights(data.compared) < limit * (1 - 1e-12))).size:
            notes.add(
                f"{plural(len(thin), 'thin row')}, with under half of the usual cells to go by: "
                + listing(list(map(str, data.ids.to_list(thin))), 5)
            )
        return data

    def prototypes(
        self,
        stored: Mapping[str, Any],
        config: MeasureConfig,
        like: EncodedTable,
        count: int,
        averaged: bool = False,
    ) -> Prototypes:
        """`like` is any table under the model's measure."""
        with self.reading():
            coding = _coding(stored, config, like) if averaged else None
            one_row = like.take(np.arange(1))
            rows = rows_from(
                stored["encoded"], coding.numbers(one_row) if coding else one_row, count
            )
            if damaged := [block.name for block in rows.blocks if not _is_sound(block)]:
                raise ValueError(f"the cells or the scale of {quote(damaged[0])}")
        return Prototypes(config, rows, coding)


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}"
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)


def _coding(stored: Mapping[str, Any], config: MeasureConfig, like: EncodedTable) -> Coding:
    listed = stored.get("indicators")  # in dissim 0.1, every label had one
    labels = {
        column.name: np.arange(column.states)
        if listed is None
        else np.array(listed[column.name], np.int64).reshape(-1)
        for column in like.of_kind(Categories)
    }
    return Coding(nominal_weight(config), labels)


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
    parts[0]["thin_below"] = float(np.median(observed_weights(job.left))) / 2
    for part in map(kept.renumbered, prototypes):
        parts.append({"encoded": rows_document(part.rows)})
        if part.coding:
            parts[-1]["indicators"] = {name: c.tolist() for name, c in part.coding.labels.items()}
    return parts
