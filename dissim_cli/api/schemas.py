"""Drafting a schema."""

from typing import Any

from dissim_cli.api.arguments import checked
from dissim_cli.drafting import draft
from dissim_cli.schema.document import parse_document, to_plain
from dissim_cli.tables.opening import TableSource


@checked
def init(
    table: TableSource,
    *,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    sheet: str | None = None,
) -> str:
    """The YAML that `dissim init` writes, with a comment on each doubtful guess."""
    csv = {"delimiter": delimiter, "encoding": encoding, "header": header}
    csv |= {"skip_rows": skip_rows, "sheet": sheet}  # type: ignore[dict-item]
    return draft.draft_schema(table, {k: v for k, v in csv.items() if v is not None}).text


def draft_schema(table: TableSource, **options: Any) -> dict[str, Any]:
    """What `init` gives for the same options, as a mapping to edit and to pass as a `schema`."""
    return dict(to_plain(parse_document(init(table, **options), "the draft").root))
