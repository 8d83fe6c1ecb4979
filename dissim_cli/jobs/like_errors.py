"""One message with one fix for all the columns that have the same fault."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from dissim_cli.attributes.field import MOST_PROBLEMS, ColumnProblem, Fix
from dissim_cli.errors import InputError, Problem, Problems
from dissim_cli.schema.model import Schema
from dissim_cli.text import listing, to_yaml, yaml_entry

_MOST_APART = 3
_MOST_MERGED = 30
_PARTICULARS = re.compile(r'".*"| \([\d,]+ more cells? too\)|[\d,]+')


def raise_merged(found: Problems, schema: Schema) -> None:
    try:
        found.raise_any()
    except InputError as error:
        groups: dict[object, list[Any]] = {}
        for problem in error.unworded:
            groups.setdefault(_likeness(problem, schema), []).append(problem)
        is_cut_short = len(error.unworded) >= MOST_PROBLEMS
        problems: list[Problem] = []
        for group in groups.values():
            is_many = len(group) > _MOST_APART
            problems += [_merged(group, schema, is_cut_short)] if is_many else group
        raise InputError(*problems) from None


def _likeness(problem: Problem, schema: Schema) -> object:
    if not isinstance(problem, ColumnProblem):
        return problem
    options = [sorted(fix) if isinstance(fix, Mapping) else "" for fix in problem.remedies]
    entry = schema.pattern_of(problem.column)
    return _PARTICULARS.sub("", problem.message), problem.declared["type"], entry, str(options)


def _merged(group: list[ColumnProblem], schema: Schema, is_cut_short: bool) -> Problem:
    first, others = group[0], [problem.column for problem in group[1:]]
    entry = schema.pattern_of(first.column)
    # Where most of a schema's entries are at fault alike, one pattern can stand for them.
    could_be_pattern = not schema.patterns and 2 * len(group) > len(schema.columns)
    fixes = [
        _one_fix(group, at, entry, could_be_pattern)
        or f"{own}   (and likewise for the other columns)"
        for at, own in enumerate(first.fixes)
    ]
    count = f"{'at least ' * is_cut_short}{len(others):,}"
    message = f"{first.message} The like holds for {count} more columns: {listing(others, 5)}."
    return Problem(message, first.where, tuple(fixes))


def _one_fix(
    group: list[ColumnProblem], at: int, entry: str | None, could_be_pattern: bool
) -> str | None:
    """A line that mends all of the columns, in place of each one's fix number `at`."""
    first, instead = group[0], "   (in place of their entries)"
    if len({problem.fixes[at] for problem in group}) == 1:
        return first.fixes[at]
    if isinstance(first.remedies[at], str):
        lines = {p.fixes[at].replace(f"{to_yaml(p.column)}: ", '"*": ', 1) for p in group}
        return (
            lines.pop().split("   (")[0] + instead if could_be_pattern and len(lines) == 1 else None
        )
    if (changes := _joined([problem.remedies[at] for problem in group])) is None:
        return None
    if entry is not None:
        return yaml_entry(entry, {**first.declared, **changes})
    if set(changes) == {"missing"} and not any("missing" in p.declared for p in group):
        return f"missing: {to_yaml(changes['missing'])}   (at the top of the schema)"
    if could_be_pattern and all(problem.declared == first.declared for problem in group):
        return yaml_entry("*", {**first.declared, **changes}) + instead
    return None


def _joined(remedies: Sequence[Fix]) -> dict[str, object] | None:
    """The options that hold all of these changes, unless they conflict or are too many."""
    joined: dict[str, Any] = {}
    for changes in remedies:
        assert isinstance(changes, Mapping)
        for key, value in changes.items():
            known = joined.setdefault(key, value)
            if isinstance(value, list):
                joined[key] = known = list(dict.fromkeys([*known, *value]))
            if len(known) > _MOST_MERGED if isinstance(value, list) else known != value:
                return None
    return joined
