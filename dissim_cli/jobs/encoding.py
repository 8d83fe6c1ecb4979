"""What is learnt from the reference, and applied alike to every table."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.features import Feature, Flags, Numbers
from dissim_cli.errors import Problems, refusal
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.measuring.balance import balanced_weight
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.schema.model import Schema
from dissim_cli.text import fold

Features = dict[str, Feature]


@dataclass
class Encoding:
    scales: dict[str, Any]
    weights: dict[str, float] = field(default_factory=dict)
    """Those that `balance` has changed."""
    _new_labels: dict[str, dict[str, int]] = field(default_factory=dict)

    @classmethod
    def fit(
        cls, reference: Dataset, schema: Schema, method: MeasureConfig
    ) -> tuple["Encoding", Features]:
        """The encoding, and the reference under it."""
        scaling = Scaling(schema.settings.scale or method.measure.default_scale, method.is_gower)
        scales, problems = {}, Problems()
        with reference.remarks.gathered():
            for name, source in reference.fields.items():
                with problems.gather():
                    scales[name] = source.attribute.fit(reference.cells[name], source, scaling)
        problems.raise_any()
        encoding = cls(scales)
        features = encoding.encode(reference)
        if schema.settings.balance and method.is_gower:
            encoding.weights = {
                name: balanced_weight(f) for name, f in features.items() if f.weight
            }
        return encoding, encoding._weighted(features)

    def encode(self, dataset: Dataset) -> Features:
        """Every attribute, in the reference's order, whatever its weight."""
        spelling = {fold(name): name for name in self.scales.keys() - dataset.fields.keys()}
        for name in [
            name for name in dataset.fields if name not in self.scales and fold(name) in spelling
        ]:
            dataset.rename(name, spelling.pop(fold(name)))
        if odd := sorted(self.scales.keys() ^ dataset.fields.keys()):
            side = "has" if odd[0] in dataset.fields else "lacks"
            raise refusal(
                f"it {side} this column, unlike the reference, and a pattern fits it.",
                "give both tables the column, or declare it `ignore`",
                where=dataset.table.source.where(column=odd[0]),
            )
        features, problems = {}, Problems()
        with dataset.remarks.gathered():
            for name, scale in self.scales.items():
                source = replace(
                    dataset.fields[name], new_labels=self._new_labels.setdefault(name, {})
                )
                with problems.gather():
                    feature = source.attribute.encode(dataset.cells[name], source, scale)
                    features[name] = feature
                    if not feature.seen.any():
                        source.note("every cell is missing")
        problems.raise_any()
        return self._weighted(features)

    def _weighted(self, features: Features) -> Features:
        return features | {
            name: replace(features[name], weight=w) for name, w in self.weights.items()
        }

    def profiles(self, dataset: Dataset, features: Features) -> dict[str, Profile]:
        """The columns' profiles, with the weights and scales that were used."""
        return {
            name: profile
            | {"weight": features[name].weight, "scale": None}
            | dataset.fields[name].attribute.scale_profile(self.scales[name])
            for name, profile in dataset.profiles().items()
        }


def compared(
    features: Features, dataset: Dataset, method: MeasureConfig, presence: bool = False
) -> list[Feature]:
    """The features that take part, once it is known that the measure has a meaning for each."""
    chosen, problems = [], Problems()
    for name, feature in features.items():
        if not feature.weight:
            continue
        if presence and method.measure.family == "vectors" and isinstance(feature, Flags):
            values = np.where(feature.seen, feature.present, np.nan)
            feature = Numbers(
                name=name,
                weight=feature.weight,
                seen=feature.seen,
                values=values,
                centre=0,
                spread=1,
            )
        with problems.gather():
            method.require_meaning(feature, dataset.fields[name])
        chosen.append(feature)
    problems.raise_any()
    if not chosen:
        raise refusal("there is nothing to compare: every column is ignored or has weight 0.")
    return chosen
