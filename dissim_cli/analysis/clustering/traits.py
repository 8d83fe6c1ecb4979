"""What sets a cluster apart, in words."""

from dissim_cli.attributes.base import Profile
from dissim_cli.attributes.dates import parse_instant
from dissim_cli.text import figure

_MOST_TRAITS = 5
_LEAST_EFFECT = 0.2


def traits(own: dict[str, Profile], overall: dict[str, Profile], size: int, rows: int) -> list[str]:
    """The columns that differ most from the whole table, by the gap in standard deviations.

    Columns of weight 0 follow however little they differ: they are declared just to be shown.
    """
    found = []
    for name, profile in own.items():
        whole = overall[name]
        if profile["missing"] == size:
            continue
        if "counts" in profile:
            mine, everyone = size - profile["missing"], rows - whole["missing"]
            shares = [
                (count / mine, whole["counts"][label] / everyone, label)
                for label, count in profile["counts"].items()
                if whole["counts"].get(label)
            ]
            if shares:
                share, usual, label = max(shares, key=lambda entry: entry[0] - entry[1])
                effect = (share - usual) / max(usual * (1 - usual), 0.05) ** 0.5
                found.append(
                    (
                        effect,
                        name,
                        f"{name} = {label or '(blank)'}: {share:.0%} (overall {usual:.0%})",
                    )
                )
        elif whole.get("std"):
            mean, usual = profile["mean"], whole["mean"]
            effect = abs(_seconds(mean) - _seconds(usual)) / whole["std"]
            found.append((effect, name, f"{name}: mean {figure(mean)} (overall {figure(usual)})"))
    found.sort(key=lambda entry: -entry[0])
    compared = [
        words for effect, name, words in found if own[name]["weight"] and effect >= _LEAST_EFFECT
    ]
    described = [words for _, name, words in found if not own[name]["weight"]]
    return compared[:_MOST_TRAITS] + described[:_MOST_TRAITS]


def _seconds(mean: float | str) -> float:
    return parse_instant(mean, None) / 1e6 if isinstance(mean, str) else mean
