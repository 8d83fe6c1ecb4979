"""The clusters' traits as a reader wants them: a name for each, and one table of them all."""

from collections import Counter

import numpy as np

from dissim_cli.analysis.clustering.traits import Trait, Traits
from dissim_cli.frozen import frozen
from dissim_cli.text import fold

AFFIRMATIVE, _NEGATIVE = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
_LEAST_NAMED, _MOST_NAMED = 2, 4
_MOST_LINES = 24


def cluster_names(traits: Traits, count: int) -> list[str]:
    """Each cluster's strongest traits, with more of them where two names would be the same."""
    phrases = [
        [phrase for alike in traits.of_cluster(at) if (phrase := _phrase(alike[0], at))]
        for at in range(count)
    ]
    names = [", ".join(own[:_LEAST_NAMED]) for own in phrases]
    for length in range(_LEAST_NAMED + 1, _MOST_NAMED + 1):
        uses = Counter(frozenset(own[: length - 1]) for own in phrases)
        for at, own in enumerate(phrases):
            if uses[frozenset(own[: length - 1])] > 1:
                names[at] = ", ".join(own[:length])
    return names


def _phrase(trait: Trait, cluster: int) -> str | None:
    """None for a label that most of the cluster's rows lack."""
    if trait.label is None:
        lower, higher = ("early", "late") if trait.is_date else ("low", "high")
        return f"{higher if trait.effects[cluster] > 0 else lower} {trait.column}"
    if trait.values[cluster] < 0.5:
        return None
    word = fold(trait.label)
    if trait.of_labels == 2 or word in ("yes", "no"):
        if word in AFFIRMATIVE or word in _NEGATIVE:
            return trait.column if word in AFFIRMATIVE else f"no {trait.column}"
    return f"{trait.column}: {trait.label or '(blank)'}"


@frozen
class Line:
    trait: Trait
    alike: list[str]
    """Other columns that say the same of every cluster."""


@frozen
class Contrasts:
    lines: list[Line]
    """A column's lines are together, and the column that differs most comes first."""
    differing: set[str]
    """Every attribute that differs, whether it has a line or not."""

    @property
    def unshown(self) -> int:
        """How many of those have no room."""
        shown = {name for line in self.lines for name in (line.trait.column, *line.alike)}
        return len(self.differing - shown)

    @classmethod
    def of(cls, traits: Traits, clusters: int, outcome: str | None) -> "Contrasts":
        """Of the first clusters. The outcome has a chart of its own."""
        by_column: dict[str, list[Trait]] = {}
        for trait in traits.all:
            if trait.effects[:clusters].any() and fold(trait.column) != fold(outcome or ""):
                by_column.setdefault(trait.column, []).append(trait)
        alike: dict[bytes, list[Trait]] = {}
        for own in by_column.values():
            for trait in _telling(own, clusters):
                alike.setdefault(trait.pattern, []).append(trait)
        lines = [
            Line(first, [t.column for t in rest if t.column != first.column])
            for first, *rest in alike.values()
        ]

        # Each cluster in turn picks its strongest, so that a small one cannot take every line.
        strengths = np.array(
            [[line.trait.strength(at) for line in lines] for at in range(clusters)]
        )
        ranks = np.argsort(np.argsort(-strengths, kind="stable"))
        best = np.where(strengths > 0, ranks, len(lines)).min(axis=0)
        picked = np.argsort(best, kind="stable")[:_MOST_LINES].tolist()
        columns = list(dict.fromkeys(lines[at].trait.column for at in picked))
        picked.sort(key=lambda at: (columns.index(lines[at].trait.column), at))
        differing = {own[0].attribute for own in by_column.values()}
        return cls([lines[at] for at in picked], differing)


def _telling(traits: list[Trait], clusters: int) -> list[Trait]:
    """Of one column: its mean, one of its two labels, or the labels that most mark a cluster."""
    if traits[0].label is None:
        return traits
    if traits[0].of_labels == 2:
        return [min(traits, key=lambda t: (fold(t.label or "") not in AFFIRMATIVE, t.overall))]
    best = {max(traits, key=lambda trait: trait.effects[at]): at for at in range(clusters)}
    telling = [t for t in traits if t in best and t.effects[:clusters].max() > 0] or traits[:1]
    if any(fold(trait.label or "") == "yes" for trait in telling):  # "no" would only mirror it
        return [trait for trait in telling if fold(trait.label or "") != "no"]
    return telling
