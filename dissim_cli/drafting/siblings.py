"""What columns of labels learn from the others of their kind."""

from collections import Counter
from dataclasses import replace

from dissim_cli.drafting.guess import Groups, Guess

_LEAST_ON_ONE_SCALE = 3


def with_shared_levels(groups: Groups) -> Groups:
    """A survey's questions have one scale, though nobody may have used all of it in each."""
    scales: Counter[tuple[str, ...]] = Counter()
    for members, guess in groups:
        if guess.type == "ordinal" and guess.labels:
            scales[tuple(guess.options["levels"])] += len(members)

    def columns_on(scale: tuple[str, ...]) -> int:
        return sum(count for levels, count in scales.items() if set(levels) <= set(scale))

    shared = [scale for scale in scales if columns_on(scale) >= _LEAST_ON_ONE_SCALE]
    shared.sort(key=len, reverse=True)

    def on_scale(guess: Guess) -> Guess:
        levels = next((scale for scale in shared if guess.labels <= set(scale)), None)
        if levels is None or not guess.labels:
            return guess
        return guess.retyped("ordinal", "the levels of like columns; check their order").adding(
            {"levels": list(levels)}
        )

    return [(members, on_scale(guess)) for members, guess in groups] if shared else groups


def with_shared_markers(groups: Groups) -> Groups:
    """What is missing in one nominal column of a wide table would be so in the others."""

    def is_plain(guess: Guess) -> bool:
        is_nominal = guess.type == "nominal" and not guess.could_be_id
        return is_nominal and guess.options.keys() <= {"missing"} and all(guess.options.values())

    marked = [guess for _, guess in groups if is_plain(guess) and guess.options]
    if not marked:
        return groups
    markers = sorted({marker for guess in marked for marker in guess.options["missing"]})
    shared = replace(marked[0], options={"missing": markers})
    return [(members, shared if is_plain(guess) else guess) for members, guess in groups]
