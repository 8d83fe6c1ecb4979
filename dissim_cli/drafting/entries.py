"""From guesses to the lines under `columns`, with a pattern for many like columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from dissim_cli.drafting.columns import WIDE
from dissim_cli.drafting.guess import Groups, Guess
from dissim_cli.frozen import frozen
from dissim_cli.text import fold, to_yaml

_STEM = re.compile(r"[^\d*?]*")
_LEAST_WITH_STEM = 20
_MOST_PATTERNS = 20  # as each costs every run a pass over the headers
_MOST_COMMENTS = 50


@frozen
class Entry:
    key: str
    guess: Guess
    columns: Sequence[str]
    """The headers that it stands for."""
    is_pattern: bool = False


def one_each(headers: Sequence[str], groups: Groups) -> list[Entry]:
    guesses = {at: guess for members, guess in groups for at in members}
    return [Entry(headers[at], guesses[at], [headers[at]]) for at in sorted(guesses)]


def with_patterns(headers: Sequence[str], groups: Groups, least: int) -> list[Entry]:
    """`*` takes the commonest entry, if at least `least` columns have it."""
    # Ignored columns keep their lines, which say why, unless they are very many.
    (commonest, guess), *others = sorted(
        _merged(groups), key=lambda group: not (group[1].is_compared or len(group[0]) > WIDE)
    )
    if len(commonest) < least:
        return one_each(headers, groups)
    stems = _stems(headers, commonest, others)
    patterns = dict(sorted({"": guess, **stems}.items(), key=lambda item: -len(item[0])))
    # As in a run, a column falls to the longest pattern that fits it.
    longest_stem = re.compile("|".join(map(re.escape, patterns))).match
    covered, exceptions = defaultdict(list), Groups()
    for members, own in [(commonest, guess), *others]:
        for at in members:
            name = headers[at]
            stem = longest_stem(fold(name))[0] if stems else ""  # type: ignore[index]
            if name and patterns[stem] is own:
                covered[stem].append(name)
            else:
                exceptions.append(([at], own))
    starred = (
        {name for name in map(fold, headers) if "*" in name} if "*" in "".join(headers) else ()
    )
    entries = one_each(headers, exceptions)
    for stem in filter(covered.__contains__, patterns):
        key = _as_written(stem, covered[stem][0]) + "*"
        while fold(key) in starred:  # else it would name that one column
            key += "*"
        entries.append(Entry(key, patterns[stem], covered[stem], is_pattern=True))
    return entries


def _merged(groups: Groups) -> Groups:
    """Columns with one entry, the most numerous first. A few that stand out stay apart."""
    alike: dict[str, dict[Hashable, tuple[list[int], Guess]]] = defaultdict(dict)
    for members, guess in groups:
        by_comment = alike[to_yaml(guess.entry())]
        stands_out = guess.numbers is not None and not guess.numbers.is_amount
        by_comment.setdefault((*guess.doubts, stands_out), ([], guess))[0].extend(members)
    merged: Groups = []
    for by_comment in alike.values():
        (members, guess), *others = _largest_first(by_comment.values())
        if len(apart := [at for own, _ in others for at in own]) > _MOST_COMMENTS:
            members, others = members + apart, []
        merged += [(sorted(members), guess), *others]
    return _largest_first(merged)


def _largest_first(groups: Iterable[tuple[list[int], Guess]]) -> Groups:
    return sorted(groups, key=lambda group: -len(group[0]))


def _stems(headers: Sequence[str], commonest: list[int], others: Groups) -> dict[str, Guess]:
    """What stands before the digits in many headers, with the entry that most of those have."""

    def count(members: list[int]) -> Counter[str]:
        return Counter(_STEM.match(fold(headers[at]))[0] for at in members)  # type: ignore[index]

    found = [
        (size, stem, guess)
        for members, guess in others
        if len(members) >= _LEAST_WITH_STEM
        for stem, size in count(members).items()
        if stem and size >= _LEAST_WITH_STEM
    ]
    rivals = count(commonest) if found else Counter()
    stems: dict[str, Guess] = {}
    for size, stem, guess in sorted(found, key=lambda item: -item[0]):
        if size > rivals[stem] and len(stems) < _MOST_PATTERNS:
            stems.setdefault(stem, guess)
    return stems


def _as_written(stem: str, header: str) -> str:
    start = header[: len(stem)]
    return start if start.casefold() == stem else stem
