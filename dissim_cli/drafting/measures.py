"""Turning a guess, which is made for Gower, into an entry that another measure takes."""

from collections.abc import Iterator
from typing import Literal

from dissim_cli.attributes.types.binary import BINARY_WORDS
from dissim_cli.drafting.binaries import declaring_blanks
from dissim_cli.drafting.guess import Guess, NumberFacts, ignored
from dissim_cli.measuring.record import Measure

Reads = Literal["anything", "numbers", "amounts", "labels", "presences"]
"""What a measure makes of a column of numbers."""

_BINARIES = ("symmetric_binary", "asymmetric_binary")


def what_it_reads(measure: Measure) -> Reads:
    if measure.family == "counts":
        return "labels" if "nominal" in measure.types() else "presences"
    if measure.family == "vectors":
        return "amounts" if measure.non_negative else "numbers"
    return "anything"


def entries_for(measure: Measure, guess: Guess) -> Iterator[Guess]:
    """The best first. The last one needs no trial."""
    if measure.takes is None or not (guess.is_compared or guess.numbers):
        yield guess
    elif guess.numbers:
        yield from _of_numbers(measure, guess, guess.numbers)
    else:
        yield from _of_labels(measure, guess)


def _of_numbers(measure: Measure, guess: Guess, facts: NumberFacts) -> Iterator[Guess]:
    reads, name = what_it_reads(measure), measure.name
    if reads in ("anything", "numbers") and guess.type == "circular":
        yield facts.as_type("numeric", f"it seems to wrap round, which {name} cannot follow")
    elif reads == "anything":
        yield guess
    elif reads == "numbers":
        yield facts.as_type("numeric")
    elif reads == "labels" and not (facts.is_binary or facts.are_merged):
        labels = facts.as_type("nominal", "numbers read as labels, which are equal or not")
        yield labels if facts.whole else ignored(f"{name} compares labels; else nominal", labels)
    elif facts.has_negatives or not facts.is_amount:
        yield ignored(f"{name} is for counts, shares or presences, and these seem none")
    elif reads == "amounts":
        is_in_doubt = facts.has_blanks and not facts.has_zeros
        yield (
            declaring_blanks(facts.as_type("numeric")) if is_in_doubt else facts.as_type("numeric")
        )
    else:
        yield from _as_presences(facts, "absent" in guess.options)


def _as_presences(facts: NumberFacts, are_blanks_absent: bool) -> Iterator[Guess]:
    def flags(doubt: str, **options: float) -> Guess:
        guess = facts.as_type("asymmetric_binary", doubt, **options)
        if are_blanks_absent:
            return guess.adding({"absent": ""})
        return declaring_blanks(guess) if facts.has_blanks else guess

    if facts.is_binary:
        yield flags("1 is a presence")
    counts = flags("any number above 0 is a presence", above=0)
    is_informative = facts.has_zeros or facts.is_binary
    yield counts if is_informative else ignored("never 0, so always present", counts)


def _of_labels(measure: Measure, guess: Guess) -> Iterator[Guess]:
    reads, name = what_it_reads(measure), measure.name
    if guess.type in _BINARIES and reads != "anything":
        yield from _of_binaries(measure, guess)
    elif guess.type in measure.types() and reads != "amounts":
        if guess.type == "datetime" and measure.default_scale == "none":
            guess = guess.adding({"scale": "range"}, "scaled, or its seconds would swamp the rest")
        yield guess
        return

    are_labels = guess.type in ("nominal", *_BINARIES) or "levels" in guess.options
    if guess.type == "circular" and are_labels and reads in ("anything", "numbers"):
        yield guess.retyped("ordinal", f"it wraps round, which {name} cannot follow", "levels")
    elif are_labels and "nominal" in measure.types():
        yield guess.retyped("nominal", f"{name} asks only whether labels are equal")
    elif are_labels and reads == "presences":
        one_hot = guess.retyped("nominal").adding({"encode": "one_hot"})
        yield ignored(
            "to count each label as a presence: {type: nominal, encode: one_hot}", one_hot
        )
    else:
        yield ignored(f"{name} cannot compare it as {guess.type}")


def _of_binaries(measure: Measure, guess: Guess) -> Iterator[Guess]:
    reads = what_it_reads(measure)
    if reads == "presences":
        # This type is confirmed only where the labels show which of them is presence.
        yield (flags := guess.retyped("asymmetric_binary", None, "present", "absent"))
        yield declaring_blanks(flags)
    elif guess.type in measure.types():
        yield guess.retyped(guess.type, None, "present", "absent")
    elif reads == "numbers" and "absent" not in guess.options:
        for yes, no in BINARY_WORDS:
            ordinal = guess.retyped("ordinal", f"{no} read as 0, and {yes} as 1")
            yield ordinal.adding({"levels": [no, yes]})
