"""What sets each cluster apart from the table as a whole."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.base import Profile
from dissim_cli.attributes.dates import parse_instant
from dissim_cli.frozen import frozen
from dissim_cli.text import figure

MOST_TRAITS = 5
_LEAST_EFFECT, _LEAST_STANDARD_ERRORS = 0.2, 2.0
_MOST_OUTCOME_LABELS = 4
_DESCRIBED = {"counts", "std", "coordinates", "shares"}  # the keys of a profile that give traits
_LEAST_VARIANCE = 0.05  # or one row with a rare label would stand out


@frozen(eq=False)
class Trait:
    """A label's share, or a column's mean, in each cluster."""

    attribute: str
    column: str
    """The attribute itself, or one of its coordinates or shares."""
    label: str | None
    values: Sequence[Any]
    """None for a cluster that lacks the column."""
    overall: Any
    effects: Floats
    """Each cluster's difference from the whole table in standard deviations, or 0 if it is too
    small to matter or to be told from chance."""
    is_compared: bool
    of_labels: int = 0
    """How many labels its column has."""
    is_date: bool = False

    @property
    def heading(self) -> str:
        return self.column if self.label is None else f"{self.column} = {self.label or '(blank)'}"

    @cached_property
    def pattern(self) -> bytes:
        """Equal for two traits that say the same of every cluster, or just the opposite."""
        signed: Floats = self.effects * np.sign(self.effects[np.argmax(self.effects != 0)])
        return (signed.round(9) + 0.0).tobytes() + (b"mean" if self.label is None else b"share")

    def strength(self, cluster: int) -> float:
        """A label that a cluster lacks is told by the labels that it has."""
        effect = float(self.effects[cluster])
        return abs(effect) if self.label is None else effect

    def text(self, value: Any) -> str:
        """A trait's means all have as many decimals as give the largest three digits."""
        if value is None or self.is_date:
            return figure(value)
        if self.label is not None:
            return f"{value:.0%}"
        means = [mean for mean in self.values if mean is not None]
        # Means far from 0, such as years, need enough digits to show how they differ.
        size = min(max(map(abs, means)), 10 * (max(means) - min(means)) or math.inf)
        if not 1e-4 <= size < 1e15:
            return figure(value)
        return f"{value:z,.{max(2 - math.floor(math.log10(size)), 0)}f}"

    def words(self, cluster: int) -> str:
        own, overall = self.text(self.values[cluster]), self.text(self.overall)
        return f"{self.heading}: {'mean ' * (self.label is None)}{own} (overall {overall})"


class Traits:
    def __init__(
        self, clusters: Sequence[dict[str, Profile]], overall: dict[str, Profile], sizes: Ints
    ) -> None:
        """The clusters' sizes add up to the table's."""
        self._sizes, self.all = sizes, list[Trait]()
        self.undescribed = {name for name, whole in overall.items() if _DESCRIBED.isdisjoint(whole)}
        """The attributes, such as texts, that have neither a mean nor labels to give a trait."""
        for name, whole in overall.items():
            self.all += self._of_column(name, name, whole, [cluster[name] for cluster in clusters])

    def of_cluster(self, cluster: int) -> list[list[Trait]]:
        """The compared columns that stand out, the most first. Those that say the same of every
        cluster come in one list."""
        best: dict[str, Trait] = {}
        for trait in self.all:
            rival = best[trait.column].strength(cluster) if trait.column in best else 0
            if trait.is_compared and trait.strength(cluster) > rival:
                best[trait.column] = trait
        alike: dict[bytes, list[Trait]] = {}
        for trait in sorted(best.values(), key=lambda trait: -round(trait.strength(cluster), 9)):
            alike.setdefault(trait.pattern, []).append(trait)
        return list(alike.values())

    def in_words(self, cluster: int) -> list[str]:
        """Columns of weight 0 come first however little they differ: they are there to be shown."""
        shown: dict[str, list[Trait]] = {}
        for trait in self.all:
            if not trait.is_compared and trait.values[cluster] is not None:
                shown.setdefault(trait.column, []).append(trait)
        outcomes = [trait for traits in shown.values() for trait in _as_outcome(traits, cluster)]
        compared = [alike[0] for alike in self.of_cluster(cluster)]
        return [t.words(cluster) for t in (*outcomes[:MOST_TRAITS], *compared[:MOST_TRAITS])]

    def _of_column(
        self, attribute: str, name: str, whole: Profile, parts: list[Profile]
    ) -> Iterator[Trait]:
        present = self._sizes - np.array([part["missing"] for part in parts])
        is_compared = bool(whole["weight"])
        for key, prefix in (("coordinates", ""), ("shares", "share of ")):
            for column, profile in whole.get(key, {}).items():
                own, weighted = [part[key][column] for part in parts], {"weight": whole["weight"]}
                yield from self._of_column(attribute, prefix + column, profile | weighted, own)
        if "counts" in whole and present.any():
            for label, count in whole["counts"].items():
                counts = np.array([part["counts"].get(label, 0) for part in parts])
                shares, usual = counts / np.maximum(present, 1), count / int(present.sum())
                deviation = max(usual * (1 - usual), _LEAST_VARIANCE) ** 0.5
                effects = _notable((shares - usual) / deviation, present)
                if effects.any() or not is_compared:
                    values = [
                        s if n else None for s, n in zip(shares.tolist(), present, strict=True)
                    ]
                    labels = len(whole["counts"])
                    yield Trait(attribute, name, label, values, usual, effects, is_compared, labels)
        elif whole.get("std"):
            means, usual = [part.get("mean") for part in parts], whole["mean"]
            numbers = np.array([_as_number(usual if mean is None else mean) for mean in means])
            effects = _notable((numbers - _as_number(usual)) / whole["std"], present)
            is_date = isinstance(usual, str)
            yield Trait(attribute, name, None, means, usual, effects, is_compared, is_date=is_date)


def _notable(effects: Floats, present: Ints) -> Floats:
    rows = int(present.sum())
    standard_errors = np.abs(effects) * np.sqrt(present * rows / np.maximum(rows - present, 1))
    enough = min(_LEAST_STANDARD_ERRORS, rows**0.5 / 2)  # which a tiny table can reach too
    return np.where((np.abs(effects) >= _LEAST_EFFECT) & (standard_errors >= enough), effects, 0)


def _as_outcome(traits: list[Trait], cluster: int) -> list[Trait]:
    """Of one column. With few labels, the same in every cluster, so that they can be compared."""
    if 1 < len(traits) <= _MOST_OUTCOME_LABELS:
        commonest = max(traits, key=lambda trait: trait.overall)
        return [trait for trait in traits if trait is not commonest]
    if traits[0].label is None:
        return traits
    return [max(traits, key=lambda trait: trait.values[cluster] - trait.overall)]


def _as_number(mean: float | str) -> float:
    """A date is in seconds, as its standard deviation is."""
    return parse_instant(mean, None) / 1e6 if isinstance(mean, str) else mean
