from typing import Annotated, Any

import typer

from dissim_cli.cli import options as shared
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import Sheet, line, print_json
from dissim_cli.text import figure


def explain(
    data: shared.Data,
    id_a: Annotated[str, typer.Argument(metavar="ID_A", help="A row of DATA.")],
    id_b: Annotated[str, typer.Argument(metavar="ID_B", help="Another, or a row of --against.")],
    schema: shared.SchemaFile,
    against: shared.Against = None,
    measure: shared.MeasureName = None,
    similarity: shared.Similarity = False,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    json: shared.Json = False,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Show how one pair's value comes about, column by column."""
    with session(quiet, debug) as run:
        from dissim_cli.jobs import explain as job
        from dissim_cli.jobs.job import Inputs, prepare

        prepared = prepare(
            Inputs(data, schema, against, measure, similarity, sqrt, presence), run.notes
        )
        explanation = job.explain(prepared, id_a, id_b)
        if json:
            print_json(explanation)
        else:
            _show(explanation, prepared.matrix.value_name)


def _show(explanation: dict[str, Any], value_name: str) -> None:
    sheet = Sheet(
        ["column", f"<{explanation['id_a']}", f"<{explanation['id_b']}", ">term", ">weight", ""]
    )
    for name, column in explanation["columns"].items():
        cells = ["(missing)" if column[side] is None else column[side] for side in "ab"]
        remark = f"skipped: {column['skipped']}" if column["skipped"] else ""
        sheet.rows.append([name, *cells, figure(column["term"]), figure(column["weight"]), remark])
    sheet.show()
    line()
    line(f"{explanation['measure']} {value_name}: ", (repr(explanation[value_name]), "bold"))
    line((explanation["formula"], "dim"))
