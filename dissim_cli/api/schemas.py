"""Drafting a schema."""

from typing import Any

from dissim_cli.api.arguments import Names, checked
from dissim_cli.drafting import draft
from dissim_cli.drafting.document import Draft
from dissim_cli.tables.opening import TableSource
from dissim_cli.wording import in_python


@checked
def init(
    table: TableSource,
    *,
    measure: str | None = None,
    transpose: bool = False,
    long: Names | None = None,
    checks: bool = False,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    sheet: str | None = None,
) -> str:
    """The YAML that `dissim init` writes, with a comment on each doubtful guess.

    `long` names the columns of the IDs, of the attributes and of any values.
    """
    csv = {"delimiter": delimiter, "encoding": encoding, "header": header}
    drafted = _draft(
        table, measure, transpose, long, checks, **csv, skip_rows=skip_rows, sheet=sheet
    )
    return drafted.text(in_python)


@checked
def draft_schema(
    table: TableSource,
    *,
    measure: str | None = None,
    transpose: bool = False,
    long: Names | None = None,
    checks: bool = False,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    sheet: str | None = None,
) -> dict[str, Any]:
    """What `init` gives for the same options, as a mapping to edit and to pass as a `schema`."""
    csv = {"delimiter": delimiter, "encoding": encoding, "header": header}
    return _draft(
        table, measure, transpose, long, checks, **csv, skip_rows=skip_rows, sheet=sheet
    ).schema()


def _draft(
    table: TableSource,
    measure: str | None,
    transpose: bool,
    long: Names | None,
    checks: bool,
    **csv: Any,
) -> Draft:
    names = long.split(",") if isinstance(long, str) else list(long or ())
    return draft.draft_schema(
        table, draft.DraftOptions(csv, measure, transpose, names, checks=checks)
    )
