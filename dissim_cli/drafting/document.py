"""A finished draft, as a mapping, as commented YAML and as notes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from dissim_cli.drafting.entries import Entry
from dissim_cli.frozen import frozen
from dissim_cli.text import listing, plural, printable, to_yaml, yaml_entry
from dissim_cli.wording import Wording

_COMMENT_COLUMN = 44
_ON_CHECKS = "# Another sample like this table would pass these, checked against it."


class DraftedCheck(NamedTuple):
    kind: str
    options: Mapping[str, Any]
    comment: str = ""


@frozen
class Draft:
    source: str
    remarks: Sequence[str]
    """About the table as a whole. They hold no text of the user's that is not escaped."""
    settings: Mapping[str, Any]
    """The schema's keys other than `columns`."""
    doubts: Mapping[str, Sequence[str]]
    """About the settings, by key."""
    entries: Sequence[Entry]
    checks: Sequence[DraftedCheck] = ()

    @property
    def columns(self) -> int:
        return sum(len(entry.columns) for entry in self.entries)

    @property
    def comments(self) -> int:
        doubts = [*self.doubts.values(), *(entry.guess.doubts for entry in self.entries)]
        return sum(map(bool, doubts)) + bool(self.remarks)

    def schema(self) -> dict[str, Any]:
        """Its entries share nothing, so that each can be edited alone."""
        columns = {entry.key: deepcopy(entry.guess.entry()) for entry in self.entries}
        checks = [{check.kind: deepcopy(check.options)} for check in self.checks]
        return {**self.settings, "columns": columns} | ({"checks": checks} if checks else {})

    def text(self, wording: Wording) -> str:
        lines = [
            f"# Drafted by `dissim init` from {printable(self.source)}.",
            "# A comment marks each doubtful guess. `dissim describe` checks your edits.",
            *(f"# {wording(remark)}" for remark in self.remarks),
            *(
                _line(key, value, self.doubts.get(key, ()), "")
                for key, value in self.settings.items()
            ),
            "columns:",
        ]
        for entry in self.entries:
            extent = [plural(len(entry.columns), "column")] * entry.is_pattern
            lines.append(
                _line(entry.key, entry.guess.entry(), [*extent, *entry.guess.doubts], "  ")
            )
        if self.checks:
            lines += [_ON_CHECKS, "checks:"]
        for kind, options, comment in self.checks:
            lines.append(_line(kind, options, [comment] * bool(comment), "  - "))
        return "\n".join(lines) + "\n"

    def notes(self) -> Iterator[str]:
        """The comments, for a user who never sees the YAML."""
        if self.remarks:
            yield " ".join(remark.strip() for remark in self.remarks)
        for key, doubts in self.doubts.items():
            if doubts:
                value = to_yaml(self.settings[key])
                yield f"{key} is taken as {value}: {printable('; '.join(doubts))}"
        alike: dict[tuple[str, str], list[str]] = defaultdict(list)
        for entry in self.entries:
            if entry.guess.doubts:
                alike[entry.guess.type, "; ".join(entry.guess.doubts)] += entry.columns
        for (kind, doubt), names in alike.items():
            subject = "columns {} are" if len(names) > 1 else "column {} is"
            yield f"{subject.format(listing(names, 50))} taken as {kind}: {printable(doubt)}"


def _line(key: str, value: Any, doubts: Sequence[str], indent: str) -> str:
    entry = yaml_entry(key, value, indent)
    return f"{entry:<{_COMMENT_COLUMN - 2}}  # {printable('; '.join(doubts))}" if doubts else entry
