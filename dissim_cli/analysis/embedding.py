"""Classical scaling: coordinates whose distances come as near to the dissimilarities as can be."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dissim_cli.analysis.distances import MOST_WHOLE_ROWS, FiniteDistances, sample_rows
from dissim_cli.arrays import Floats
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal, require_extra
from dissim_cli.jobs.job import Job
from dissim_cli.output.records import Batch
from dissim_cli.text import plural
from dissim_cli.wording import command

LANDMARKS = 2000
"""Also the most rows whose every eigenvalue is worked out, as the fit needs."""
_NEGLIGIBLE = 1e-10  # of the largest eigenvalue


@dataclass(frozen=True)
class Embedding:
    coordinates: Floats
    eigenvalues: Floats
    """One for each dimension."""
    spectrum: Floats
    """Every eigenvalue, from the largest, of the table or of a sample."""

    @property
    def shares(self) -> Floats:
        """Each dimension's share of the sum of all eigenvalues' sizes."""
        kept = np.maximum(self.spectrum[: len(self.eigenvalues)], 0)
        return kept / (float(np.abs(self.spectrum).sum()) or 1)

    def summary(self) -> dict[str, Any]:
        negative = self.spectrum[self.spectrum < -_NEGLIGIBLE * self.spectrum[0]]
        total = float(np.abs(self.spectrum).sum()) or 1
        fit = float(self.shares.sum())
        return {
            "dimensions": len(self.eigenvalues),
            "eigenvalues": self.eigenvalues.tolist(),
            "shares": self.shares.tolist(),
            "fit": fit,
            "fit_of_positive": fit * total / (total + float(negative.sum())),
            "negative_eigenvalues": {
                "count": len(negative),
                "lowest": float(negative.min()) if len(negative) else None,
                "share": abs(float(negative.sum())) / total,
            },
            "fit_rows": len(self.spectrum),
        }


@dataclass(frozen=True)
class PlacedRows:
    embedding: Embedding
    table: Batch
    summary: dict[str, Any]


def map_rows(
    job: Job, dimensions: int, substitute: float | None, seed: int, engine: Engine
) -> PlacedRows:
    require_extra("analysis", command("embed"))
    embedding = embed(FiniteDistances.of(job, engine, substitute), dimensions, seed, job.notes)
    columns = {f"dim_{at + 1}": axis for at, axis in enumerate(embedding.coordinates.T)}
    summary = job.provenance() | {"seed": seed} | embedding.summary()
    return PlacedRows(embedding, {"id": job.data.ids.take(), **columns}, summary)


def embed(space: FiniteDistances, dimensions: int, seed: int, notes: Notes) -> Embedding:
    from scipy.linalg import eigvalsh

    if dimensions >= min(space.rows, LANDMARKS):
        most = plural(min(space.rows, LANDMARKS) - 1, "dimension")
        raise refusal(f"{plural(space.rows, 'row')} can have at most {most}, not {dimensions}.")
    landmarks = sample_rows(space.rows, LANDMARKS, np.random.default_rng(seed))
    products, mean_squares = _double_centre(space.part(landmarks).matrix())
    spectrum = eigvalsh(products, check_finite=False)[::-1]
    if LANDMARKS < space.rows <= MOST_WHOLE_ROWS:
        notes.add(f"the fit and the negative eigenvalues are those of {LANDMARKS:,} sampled rows")
        products, _ = _double_centre(space.matrix())
    values, vectors = _leading(products, dimensions)
    real = values > _NEGLIGIBLE * max(values[0], 0)
    if not real.all():
        notes.add(f"the rows used span only {plural(int(real.sum()), 'dimension')}; the rest are 0")
    roots = np.sqrt(np.where(real, values, 1))
    if space.rows <= MOST_WHOLE_ROWS:
        coordinates = vectors * roots * real
    else:
        notes.add(
            f"past {MOST_WHOLE_ROWS:,} rows, each is placed by {LANDMARKS:,} sampled landmarks"
        )
        axes = vectors / roots * real / 2
        coordinates = space.to_rows(landmarks, lambda block: (mean_squares - block * block) @ axes)
    # An axis could point either way. Make its farthest row positive, so that runs agree.
    farthest = coordinates[np.abs(coordinates).argmax(axis=0), np.arange(dimensions)]
    return Embedding(coordinates * np.where(farthest < 0, -1, 1) + 0.0, values, spectrum)


def _double_centre(values: Floats) -> tuple[Floats, Floats]:
    """In place: the inner products that the values imply. Also each row's mean squared value."""
    values *= values
    means = values.mean(axis=1)
    values -= means
    values -= (means - means.mean())[:, None]
    values *= -0.5
    return values, means


def _leading(products: Floats, count: int) -> tuple[Floats, Floats]:
    from scipy.linalg import eigh
    from scipy.sparse.linalg import eigsh

    size = len(products)
    if size <= 500 or count > size // 20 or not products.diagonal().any():
        values, vectors = eigh(products, subset_by_index=(size - count, size - 1))
    else:
        values, vectors = eigsh(
            products, count, which="LA", v0=np.random.default_rng(0).normal(size=size)
        )
    order = np.argsort(-values, kind="stable")
    return values[order], vectors[:, order]
