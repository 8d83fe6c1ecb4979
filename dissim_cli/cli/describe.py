from typing import Any

from dissim_cli.cli import options as shared
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import ACCENT, Sheet, bars, line, print_json
from dissim_cli.text import figure, plural


def describe(
    data: shared.Data,
    schema: shared.SchemaFile,
    json: shared.Json = False,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Validate a table against its schema, and show each column's statistics."""
    with session(quiet, debug) as run:
        run.start_reading(data)
        from dissim_cli.jobs import describe as job
        from dissim_cli.jobs.job import Inputs

        description = job.describe(Inputs(data, schema), run.notes)
        if json:
            print_json(description)
        elif not quiet:
            _show(description)


def _show(description: dict[str, Any]) -> None:
    from dissim_cli.attributes.profile_text import in_words, shape_of

    source, columns = description["input"], description["columns"]
    line(
        (source["file"], "bold"),
        f": {plural(source['rows'], 'row')}, {plural(len(columns), 'attribute')}",
    )
    line()
    sheet = Sheet(
        ["column", "type", ">missing", "shape", "statistics"], styles=["bold", "dim", "", ACCENT]
    )
    for name, profile in columns.items():
        shape = bars(shape_of(profile))[0]
        sheet.rows.append(
            [name, profile["type"], figure(profile["missing"]), shape, in_words(profile)]
        )
    sheet.show()
