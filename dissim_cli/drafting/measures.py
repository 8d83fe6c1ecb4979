"""Turning a guess, which is made for Gower, into an entry that another measure takes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from dissim_cli.attributes.types.binary import BINARY_WORDS
from dissim_cli.drafting.binaries import declaring_blanks
from dissim_cli.drafting.guess import Guess, NumberFacts, ignored
from dissim_cli.measuring.record import Measure

Reads = Literal["anything", "numbers", "amounts", "labels", "presences"]
"""What a measure makes of a column of numbers."""

_BINARIES = ("symmetric_binary", "asymmetric_binary")
_SPELLING = ("missing", "match", "strip")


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
    elif reads == "labels" and not facts.is_binary:
        labels = facts.as_type("nominal", "numbers read as labels, which are equal or not")
        yield labels if facts.whole else ignored(f"{name} compares labels; else nominal", labels)
    elif facts.has_negatives or not facts.is_amount:
        yield ignored(f"{name} is for counts, shares or presences, and these seem none")
    elif reads == "amounts":
        yield facts.as_type("numeric")
    elif facts.is_binary:
        absence = {key: guess.options[key] for key in guess.options.keys() & {"absent"}}
        yield (flags := facts.as_type("asymmetric_binary", **absence))
        yield declaring_blanks(flags)
    else:
        presences = facts.as_type("asymmetric_binary", "any number above 0 is a presence", above=0)
        yield presences if facts.has_zeros else ignored("never 0, so always present", presences)


def _of_labels(measure: Measure, guess: Guess) -> Iterator[Guess]:
    reads, types = what_it_reads(measure), measure.types()
    spelling = {key: guess.options[key] for key in _SPELLING if key in guess.options}
    doubts = [doubt for doubt in guess.doubts if " read as " in doubt]
    if reads == "presences" and guess.type == "symmetric_binary":
        # This type is confirmed only where the labels show which of them is presence.
        yield (flags := Guess("asymmetric_binary", guess.options, doubts))
        yield declaring_blanks(flags)
    elif reads in ("numbers", "amounts") and guess.type in _BINARIES and guess.type not in types:
        for yes, no in BINARY_WORDS if reads == "numbers" else ():
            doubt = f"{no} read as 0 and {yes} as 1"
            yield Guess("ordinal", {"levels": [no, yes], **spelling}, [doubt, *doubts])
    elif guess.type == "datetime" and reads in ("numbers", "amounts"):
        yield ignored(f"dates, which {measure.name} would take in seconds", guess)
    elif guess.type in types and not (reads == "amounts" and guess.type == "ordinal"):
        yield (
            guess
            if reads == "anything" or guess.type not in _BINARIES
            else replace(guess, doubts=doubts)
        )
        return

    are_labels = guess.type in ("nominal", "ordinal", *_BINARIES) or "levels" in guess.options
    if guess.type == "circular" and "levels" in guess.options and reads in ("anything", "numbers"):
        doubt = f"it wraps round, which {measure.name} cannot follow"
        yield Guess("ordinal", guess.options, [doubt, *doubts])
    elif are_labels and "nominal" in types:
        doubt = f"{measure.name} asks only if labels are equal"
        yield Guess("nominal", spelling, [doubt, *doubts])
    elif are_labels and reads == "presences":
        one_hot = Guess("nominal", {"encode": "one_hot", **spelling}, doubts)
        reason = "labels; to count each as a presence: {type: nominal, encode: one_hot}"
        yield ignored(reason, one_hot)
        return
    yield ignored(f"{measure.name} takes no {guess.type} column")
