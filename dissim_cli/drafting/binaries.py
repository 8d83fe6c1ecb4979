"""Guessing whether a shared absence says anything."""

from dissim_cli.drafting.guess import Guess

_RARE = 0.2


def guess_binary(share_present: float, has_blanks: bool) -> Guess:
    """For cells such as 1 and 0, or yes and no, that show which state is presence."""
    if share_present == 1 and has_blanks:
        doubt = "blanks read as absent; if they are missing: symmetric_binary"
        return Guess("asymmetric_binary", {"absent": ""}, [doubt])
    if 0 < share_present < _RARE:
        share = f"{share_present:.0%}" if share_present >= 0.01 else "under 1%"
        doubt = f"{share} present, so shared absence is skipped; else symmetric_binary"
        return Guess("asymmetric_binary", doubts=[doubt])
    return Guess("symmetric_binary", doubts=["if a shared absence says nothing: asymmetric_binary"])


def declaring_blanks(guess: Guess) -> Guess:
    """Blanks beside nothing but presences stop a run until the schema says what they are."""
    known = guess.options.get("missing") or (guess.numbers.words if guess.numbers else ())
    return guess.adding({"missing": [*known, ""]}, 'blanks read as missing; else absent: ""')
