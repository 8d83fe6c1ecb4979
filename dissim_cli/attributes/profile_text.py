"""A column's profile in a few words."""

from dissim_cli.attributes.base import Profile
from dissim_cli.text import figure

_COMMONEST = 4


def in_words(profile: Profile) -> str:
    parts = []
    if "coordinates" in profile:
        parts += [f"{name} {_range(part)}" for name, part in profile["coordinates"].items()]
    if "shares" in profile:
        means = {name: part["mean"] for name, part in profile["shares"].items() if "mean" in part}
        largest = sorted(means, key=lambda name: -means[name])[:_COMMONEST]
        parts += [f"{name[:40]} {means[name]:.0%}" for name in largest]
    if "mean" in profile.get("length", ()):
        parts += [f"{profile['distinct']:,} distinct", f"length {_range(profile['length'])}"]
    if profile.get("mean") is not None:
        parts.append(f"mean {figure(profile['mean'])}")
    if "std" in profile:
        is_time = isinstance(profile["mean"], str)
        parts.append(
            f"sd {figure(profile['std'] / 86400)} days"
            if is_time
            else f"sd {figure(profile['std'])}"
        )
    if "concentration" in profile:
        parts.append(f"concentration {figure(profile['concentration'])}")
    if "median" in profile:
        median, first, third = (figure(profile[key]) for key in ("median", "q1", "q3"))
        parts += [f"median {median}", f"quartiles {first} to {third}"]
    if "min" in profile:
        parts.append(f"range {_range(profile)}")
    if profile.get("mode") is not None:
        counts = sorted(profile["counts"].items(), key=lambda entry: -entry[1])[:_COMMONEST]
        shown = ", ".join(
            f"{label[:40] or '(blank)'} ({count:,})" for label, count in counts if count
        )
        more = profile["distinct"] - _COMMONEST
        parts.append(f"mode {shown}" + f" and {more:,} more" * (more > 0))
    if "mean" in profile.get("size", ()):
        items = f"of {profile['bits']:,} bits set" if "bits" in profile else "items a row"
        parts.append(f"{figure(profile['size']['mean'])} {items}")
    return "; ".join(parts)


def shape_of(profile: Profile) -> list[int]:
    """The heights of a small histogram."""
    counts = profile.get("histogram", profile).get("counts") or [0]
    return list(counts.values() if isinstance(counts, dict) else counts)[:12]


def _range(profile: Profile) -> str:
    return f"{figure(profile.get('min'))} to {figure(profile.get('max'))}"
