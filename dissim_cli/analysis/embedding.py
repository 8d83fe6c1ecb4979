"""Classical scaling: coordinates whose distances come as near to the dissimilarities as can be."""

from typing import Any

import numpy as np

from dissim_cli.analysis.distances import MOST_WHOLE_ROWS, FiniteDistances
from dissim_cli.analysis.landmarks import Sample, two_samples
from dissim_cli.arrays import Floats
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.text import plural

LANDMARKS = 2000
"""Also the most rows whose every eigenvalue is worked out, as the fit needs."""
_NEGLIGIBLE = 1e-10  # of the largest eigenvalue


@frozen(eq=False)
class Embedding:
    coordinates: Floats
    eigenvalues: Floats
    """One for each dimension."""
    explained: Floats
    """How much of the spectrum each dimension accounts for."""
    spectrum: Floats
    """Every eigenvalue, from the largest, of the table or of a sample that stands for it."""

    @property
    def shares(self) -> Floats:
        """Each dimension's share of the sum of all eigenvalues' sizes."""
        return np.maximum(self.explained, 0) / (float(np.abs(self.spectrum).sum()) or 1)

    @property
    def axis_names(self) -> list[str]:
        return [f"Dimension {at + 1} ({share:.0%})" for at, share in enumerate(self.shares)]

    @property
    def caption(self) -> str:
        return f"Classical scaling, fit {self.shares[:2].sum():.0%}"

    def summary(self) -> dict[str, Any]:
        negative = self.spectrum[self.spectrum < -_NEGLIGIBLE * self.spectrum[0]]
        total = float(np.abs(self.spectrum).sum()) or 1
        fit = float(self.shares.sum())
        return {
            "method": "classical",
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


def embed(distances: FiniteDistances, dimensions: int, seed: int, notes: Notes) -> Embedding:
    from scipy.linalg import eigvalsh

    require_dimensions(dimensions, distances.rows)
    basis = judge = Sample.of_all(distances.rows)
    if distances.rows > LANDMARKS:
        landmarks, judge = two_samples(distances, LANDMARKS, seed)
        notes.add(f"the fit and the negative eigenvalues are those of {LANDMARKS:,} sampled rows")
        if distances.rows > MOST_WHOLE_ROWS:
            basis = landmarks
            notes.add(
                f"past {MOST_WHOLE_ROWS:,} rows, each is placed by {LANDMARKS:,} sampled landmarks"
            )

    products, mean_squares = _double_centre(distances, basis)
    values, vectors = _leading(products, dimensions)
    real = values > _NEGLIGIBLE * max(values[0], 0)
    if not real.all():
        notes.add(f"the rows used span only {plural(int(real.sum()), 'dimension')}; the rest are 0")
    roots = np.sqrt(np.where(real, values, 1))
    if len(basis.rows) == distances.rows:
        coordinates = vectors * roots * real
    else:  # Gower's formula for adding a point
        axes = np.sqrt(basis.weights)[:, None] * vectors / roots * real / 2
        coordinates = distances.to_rows(
            basis.rows, lambda block: (mean_squares - block * block) @ axes
        )

    explained = values * real
    if judge is not basis:
        products, _ = _double_centre(distances, judge)
        explained = _explained(products, coordinates[judge.rows], judge.weights) * real
    spectrum = eigvalsh(products, check_finite=False)[::-1]
    return Embedding(oriented(coordinates), values, explained, spectrum)


def require_dimensions(dimensions: int, rows: int) -> None:
    if dimensions < 1:
        raise refusal(f"a map has at least 1 dimension, not {dimensions}.")
    if dimensions >= min(rows, LANDMARKS):
        most = plural(max(min(rows, LANDMARKS) - 1, 0), "dimension")
        raise refusal(f"{plural(rows, 'row')} can have at most {most}, not {dimensions}.")


def oriented(coordinates: Floats) -> Floats:
    """An axis could point either way. Make its farthest row positive, so that runs agree."""
    farthest = coordinates[np.abs(coordinates).argmax(axis=0), np.arange(coordinates.shape[1])]
    return coordinates * np.where(farthest < 0, -1, 1) + 0.0


def _double_centre(distances: FiniteDistances, sample: Sample) -> tuple[Floats, Floats]:
    """The inner products that the sample's values imply, each row scaled by the root of its
    weight. Also each row's mean squared value."""
    values, shares = distances.part(sample.rows).matrix(), sample.weights / sample.weights.sum()
    values *= values
    means = values @ shares
    values -= means
    values -= (means - means @ shares)[:, None]
    values *= np.sqrt(sample.weights)
    values *= -0.5 * np.sqrt(sample.weights)[:, None]
    return values, means


def _explained(products: Floats, coordinates: Floats, weights: Floats) -> Floats:
    """The variance along each dimension in turn, among rows that had no part in choosing it."""
    centred = coordinates - np.average(coordinates, axis=0, weights=weights)
    directions = np.linalg.qr(centred * np.sqrt(weights)[:, None])[0]
    return np.asarray((directions * (products @ directions)).sum(axis=0))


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
