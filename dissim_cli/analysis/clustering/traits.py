"""What sets a cluster apart, in words."""

from dissim_cli.attributes.base import Profile
from dissim_cli.attributes.dates import parse_instant
from dissim_cli.text import figure

_MOST_TRAITS = 5
_LEAST_EFFECT = 0.2


def traits(own: dict[str, Profile], overall: dict[str, Profile], size: int, rows: int) -> list[str]:
    """The columns that differ most from the whole table, by the gap in standard deviations.

    Columns of weight 0 come first however little they differ: they are declared just to be shown.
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
            if not profile["weight"] and 1 < len(whole["counts"]) <= 4:
                # The same labels in every cluster, so that an outcome can be compared across them.
                found += [
                    (
                        0.0,
                        name,
                        _share_words(
                            name, label, profile["counts"].get(label, 0) / mine, count / everyone
                        ),
                    )
                    for label, count in whole["counts"].items()
                    if label != whole["mode"]
                ]
            elif shares:
                share, usual, label = max(shares, key=lambda entry: entry[0] - entry[1])
                effect = (share - usual) / max(usual * (1 - usual), 0.05) ** 0.5
                found.append((effect, name, _share_words(name, label, share, usual)))
        elif whole.get("std"):
            mean, usual = profile["mean"], whole["mean"]
            effect = abs(_seconds(mean) - _seconds(usual)) / whole["std"]
            found.append((effect, name, f"{name}: mean {figure(mean)} (overall {figure(usual)})"))
    found.sort(key=lambda entry: -entry[0])
    compared = [
        words for effect, name, words in found if own[name]["weight"] and effect >= _LEAST_EFFECT
    ]
    described = [words for _, name, words in found if not own[name]["weight"]]
    return described[:_MOST_TRAITS] + compared[:_MOST_TRAITS]


def _share_words(name: str, label: str, share: float, usual: float) -> str:
    return f"{name} = {label or '(blank)'}: {share:.0%} (overall {usual:.0%})"


def _seconds(mean: float | str) -> float:
    return parse_instant(mean, None) / 1e6 if isinstance(mean, str) else mean
