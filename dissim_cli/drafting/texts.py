"""Guessing names, addresses and strings of bits."""

import re
from collections.abc import Sequence
from statistics import mean

from dissim_cli.drafting.guess import Guess
from dissim_cli.drafting.roles import Role

_NAMING: tuple[Role, ...] = ("person", "name", "address", "town")
_FEW, _LONGEST_NAME, _LEAST_BITS = 20, 100, 8
_HEXADECIMAL = re.compile("(0[xX])?[0-9a-fA-F]+")


def as_text(
    sample: Sequence[str], distinct: int, filled: int, role: Role | None, in_register: bool
) -> Guess | None:
    """For labels that misspellings would part. Few labels, often repeated, are categories."""
    if mean(map(len, sample)) > _LONGEST_NAME:
        return None
    if in_register and role in (*_NAMING, "contact"):
        is_text = distinct > min(_FEW, filled / 2)
    else:
        is_text = distinct > max(_FEW, filled / 2) and (role in _NAMING or _look_like_names(sample))
    if not is_text or (role == "contact" and "@" not in sample[0]):
        return None
    doubt = "compared by spelling, to find duplicates; else nominal, or ignore"
    return Guess("text", doubts=[doubt], could_be_id=not in_register)


def _look_like_names(sample: Sequence[str]) -> bool:
    """Made of a few words, unlike codes and sentences."""
    with_words = sum(bool(re.search(r"[^\W\d_]{2}.* .*[^\W\d_]{2}", text)) for text in sample)
    plain = sum(text.isalpha() and not text.isupper() for text in sample)
    return with_words + plain > 0.8 * len(sample) and mean(len(t.split()) for t in sample) < 5


def as_bits(texts: Sequence[str], role: Role | None) -> Guess | None:
    """Hexadecimal needs a header that says so, since a hash or a key looks the same."""
    if len(texts) < 2 or len(texts[0]) < _LEAST_BITS or role == "id":
        return None
    if any(len(text) != len(texts[0]) for text in texts):
        return None
    if not any(text.strip("01") for text in texts):
        return Guess("bits", doubts=["a fingerprint, it seems; else nominal"])
    if role == "fingerprint" and all(map(_HEXADECIMAL.fullmatch, texts)):
        return Guess("bits", {"encoding": "hex"}, ["a fingerprint, it seems; else ignore"])
    return None
