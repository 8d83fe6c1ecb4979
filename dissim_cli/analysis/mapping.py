"""`embed`: from a table or a matrix to each row's place on a map."""

from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.analysis.embedding import Embedding, embed
from dissim_cli.analysis.nonmetric import NonmetricEmbedding, embed_nonmetric
from dissim_cli.arrays import Floats, Mask
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import require_extra
from dissim_cli.frozen import frozen
from dissim_cli.jobs.rows import ComparedRows
from dissim_cli.jobs.thin import solid_rows
from dissim_cli.output.records import Batch
from dissim_cli.search.finding import search_all
from dissim_cli.search.request import Search
from dissim_cli.wording import command

_NEAREST = 5


@frozen
class Layout:
    method: str = "classical"
    dimensions: int = 2
    min_compared: float | None = None
    substitute: float | None = None
    seed: int = 0


@frozen
class PlacedRows:
    embedding: Embedding | NonmetricEmbedding
    table: Batch
    summary: dict[str, Any]


def map_rows(rows: ComparedRows, layout: Layout, engine: Engine) -> PlacedRows:
    require_extra("analysis", command("embed"))
    distances = FiniteDistances.of(rows, engine, layout.substitute)
    thin = rows.thin(layout.min_compared, "are placed amid their nearest rows")
    method = embed_nonmetric if layout.method == "nonmetric" else embed
    embedding = method(
        distances.part(solid_rows(thin, layout.dimensions + 1)),
        layout.dimensions,
        layout.seed,
        rows.notes,
    )
    if thin.any():
        embedding = replace(
            embedding, coordinates=_with_thin_rows(rows, distances, thin, embedding.coordinates)
        )
    columns = {f"dim_{at + 1}": axis for at, axis in enumerate(embedding.coordinates.T)}
    listed = {"count": int(thin.sum()), "ids": rows.ids[0].to_list(np.flatnonzero(thin))}
    summary = rows.provenance | {"seed": layout.seed, "thin_rows": listed} | embedding.summary()
    return PlacedRows(embedding, {"id": rows.ids[0].take(), **columns}, summary)


def _with_thin_rows(
    rows: ComparedRows, distances: FiniteDistances, thin: Mask, placed: Floats
) -> Floats:
    """A thin row goes amid its nearest rows. Its values rest on so few cells that they show which
    rows it is like, but not how far it is from the rest."""
    thin_rows, others = np.flatnonzero(thin), np.flatnonzero(~thin)
    found = search_all(rows.matrix.among(thin_rows, others), Search(_NEAREST), distances.engine)
    counts, sums = (
        np.bincount(found.rows, minlength=len(thin_rows)),
        np.zeros((len(thin_rows), placed.shape[1])),
    )
    np.add.at(sums, found.rows, placed[found.neighbors])
    if not counts.all():  # an error, unless a substitute lets such rows lie at the centre
        distances.part(np.array([thin_rows[counts.argmin()], others[0]])).matrix()
    coordinates = np.empty((len(thin), placed.shape[1]))
    coordinates[others], coordinates[thin_rows] = placed, sums / np.maximum(counts, 1)[:, None]
    return coordinates
