"""Drafting a whole schema: the table's layout and shape, its ID, its columns and its measure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from dissim_cli.drafting import formats
from dissim_cli.drafting.arrays import guess_array
from dissim_cli.drafting.column import DecimalInDoubtError
from dissim_cli.drafting.columns import WIDE, guess_columns
from dissim_cli.drafting.document import Draft
from dissim_cli.drafting.entries import Entry, one_each, with_patterns
from dissim_cli.drafting.guess import Groups, Guess, Trial, ignored
from dissim_cli.drafting.identifier import choose_id, settled_id
from dissim_cli.drafting.layout import open_for_draft
from dissim_cli.drafting.measures import what_it_reads
from dissim_cli.drafting.places import with_place
from dissim_cli.drafting.pools import COUNTS
from dissim_cli.drafting.roles import role_of
from dissim_cli.drafting.shape_remarks import remark_on_shape
from dissim_cli.drafting.shapes import Shape, draft_long, draft_transpose
from dissim_cli.drafting.suiting import measure_setting, suit
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.measuring.catalogue import find_measure
from dissim_cli.measuring.mixed import GOWER
from dissim_cli.schema.model import IGNORE, VERSION
from dissim_cli.tables.opening import TableSource
from dissim_cli.wording import argument

_LEAST_LIKE_COLUMNS = 4


@frozen
class DraftOptions:
    """What the user has settled."""

    csv: Mapping[str, Any] = field(default_factory=dict)
    """None leaves an option to the reader."""
    measure: str | None = None
    transpose: bool = False
    long: Sequence[str] = ()
    """The columns of the IDs, of the attributes' names and of any values."""
    keeps_index: bool = False
    """Whether a frame's index stays its IDs, even beside a column that could name the rows."""
    checks: bool = False


def draft_schema(source: TableSource, options: DraftOptions) -> Draft:
    if options.transpose and options.long:
        raise refusal(f"{argument('transpose')} excludes {argument('long')}.")
    drafter = _Drafter(source, options)
    draft = drafter.draft()
    return drafter.with_checks(draft) if options.checks else draft


class _Drafter:
    def __init__(self, source: TableSource, options: DraftOptions) -> None:
        self._options = options
        self._measure = find_measure(options.measure) if options.measure else None
        """None where the draft names none."""
        self._layout = open_for_draft(source, options.csv, options.transpose or bool(options.long))
        known = None if options.long else formats.recognise(self._layout.table)
        if known and options.transpose and not known.transpose:
            known = None
        if options.long:
            self._shape = draft_long(self._layout, options.long)
        elif options.transpose or (known and known.transpose):
            self._shape = draft_transpose(self._layout, known)
        else:
            self._shape = Shape(self._layout.table, shared=guess_array(self._layout.table))
        self._known, self._table = known, self._shape.table

    @property
    def _trial(self) -> Trial:
        return Trial(self._table, self._layout.csv.get("decimal"))

    def draft(self) -> Draft:
        id_at = settled_id(self._table, self._known, is_reshaped=bool(self._shape.settings))
        positions, left_out = self._positions(id_at)
        groups = self._guess(positions) if positions else []
        self._measure = self._measure or formats.measure_of(self._known, groups)
        id_doubts = []
        if id_at is None and (id_at := choose_id(self._table, groups, self._measure)) is not None:
            groups = [group for group in groups if group[0] != [id_at]]
            if self._options.keeps_index and self._table.index is not None:
                left_out.append(([id_at], ignored("its values all differ, as an identifier's do")))
                id_at = None
            elif role_of(self._table.headers[id_at]) != "id":
                id_doubts.append("its values all differ; to compare it, move it under columns")
        if id_at is not None and not self._layout.has_header:  # it keeps its place as a field
            left_out.append(([id_at], Guess(IGNORE)))
        remarks = self._remarks(groups, id_at)
        entries = self._entries(suit(self._trial, self._measure or GOWER, groups) + left_out)
        self._settle_csv(entries)
        settings, doubts = self._settings(id_at, entries)
        name = Path(self._table.source.name).name
        return Draft(name, remarks, settings, doubts | {"id": id_doubts}, entries)

    def with_checks(self, draft: Draft) -> Draft:
        # Late, since a plain draft needs none of the measures' machinery.
        from dissim_cli.drafting.checks import draft_checks
        from dissim_cli.jobs.job import Inputs, prepare

        job = prepare(Inputs(self._layout.table, draft.schema()), Notes())
        return replace(draft, checks=draft_checks(job))

    def _positions(self, id_at: int | None) -> tuple[list[int], Groups]:
        """The columns to judge, and those that are left out whatever they hold."""
        headers, known = self._table.headers, self._known
        repeated = [name for name, count in Counter(headers).items() if count > 1 and name]
        reasons = dict.fromkeys(repeated, "this header is repeated; rename one to use it")
        if known and not known.transpose:
            annotations = known.annotations_among(headers) if known.annotations else []
            reasons |= dict.fromkeys(annotations, "no measurement, in this format")
        if id_at is None and (at := self._table.row_names) is not None and not headers[at]:
            reasons[""] = "the unnamed column repeats, so it holds no IDs"
        positions = [
            at for at, name in enumerate(headers) if name and name not in reasons and at != id_at
        ]
        places = {name: at for at, name in enumerate(headers) if name in reasons}
        return positions, [([at], ignored(reasons[name])) for name, at in places.items()]

    def _guess(self, positions: list[int]) -> Groups:
        if shared := self._shape.shared or formats.shared_labels(self._known):
            return [(positions, shared)]
        are_counts = self._known is not None and self._known.attribute is not None
        reads = "amounts" if are_counts else what_it_reads(self._measure or GOWER)
        if len(positions) > WIDE and self._layout.suggests_commas:
            self._layout.settle_decimal()  # else every run has to judge each column's mark
        try:
            return guess_columns(self._trial, positions, reads)
        except DecimalInDoubtError:
            self._layout.settle_decimal()
            return guess_columns(self._trial, positions, reads)

    def _remarks(self, groups: Groups, id_at: int | None) -> list[str]:
        skipped = [r for r in self._table.source.remarks if r.startswith("skipped")]
        remarks = [f"The reader {remark}." for remark in skipped]
        if self._known:
            return [f"It is read as {self._known.name}.", *remarks]
        if not self._shape.settings:
            remarks += remark_on_shape(self._table, groups, id_at)
        if self._measure is None and any(COUNTS in guess.doubts for _, guess in groups):
            remarks.append("For counts of species, the usual choice is measure: bray_curtis")
        return remarks

    def _entries(self, groups: Groups) -> list[Entry]:
        headers = self._table.headers
        if self._shape.shared:  # another table of its kind may have other columns
            entries = with_patterns(headers, groups, 1)
        elif self._measure or self._shape.settings:
            entries = with_patterns(headers, groups, 2)
        elif len(headers) > WIDE or any(len(at) >= _LEAST_LIKE_COLUMNS for at, _ in groups):
            entries = with_patterns(headers, groups, _LEAST_LIKE_COLUMNS)
        else:
            entries = one_each(headers, groups)
        has_places = self._measure in (None, GOWER)
        return with_place(entries, self._trial) if has_places else entries

    def _settle_csv(self, entries: list[Entry]) -> None:
        layout, source = self._layout, self._layout.table.source
        if source.blank_lines and any(e.guess.options.get("absent") == "" for e in entries):
            layout.settle("blank_rows", "skip", "if a blank row is one with nothing ticked: keep")
        # Patterns do not show the reader which row is the header, as names do.
        lacks_names = self._shape.settings or any(entry.is_pattern for entry in entries)
        has_title = any("above the header" in remark for remark in source.remarks)
        if has_title and lacks_names and source.header_line and not self._known:
            layout.csv.setdefault("skip_rows", source.header_line - 1)

    def _settings(
        self, id_at: int | None, entries: list[Entry]
    ) -> tuple[dict[str, Any], dict[str, Sequence[str]]]:
        """The keys above `columns`, and the doubts about each."""
        shape = self._shape
        settings = {"version": VERSION, "csv": self._layout.csv, **shape.settings}
        doubts = {"csv": self._layout.doubts, **dict.fromkeys([*shape.settings][-1:], shape.doubts)}
        if id_at is not None and not shape.settings:
            settings["id"] = self._table.headers[id_at]
        if self._measure:
            guesses = [entry.guess for entry in entries]
            settings["measure"], doubts["measure"] = measure_setting(self._measure, guesses)
        if self._known:
            settings["missing"] = list(self._known.settings.get("missing", ()))
        return {key: value for key, value in settings.items() if value}, doubts
