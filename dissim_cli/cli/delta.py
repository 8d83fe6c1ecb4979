from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from dissim_cli.analysis.delta import MEASURES, REPRESENTATIVES
from dissim_cli.cli import options as shared
from dissim_cli.cli.no_sync import with_no_sync
from dissim_cli.cli.options import comparing
from dissim_cli.cli.row_options import MinCompared
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import Sheet, line, wrote
from dissim_cli.errors import require_extra
from dissim_cli.output.extensions import TABLE_FORMATS
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.text import figure, plural
from dissim_cli.wording import command

delta = typer.Typer(
    no_args_is_help=True, help="Classify rows by their dissimilarity to a few representatives."
)
Representatives = StrEnum("Representatives", REPRESENTATIVES)  # type: ignore[misc]
_MOST_REPRESENTATIVES, _MOST_COLUMNS = 4, 15


@delta.command(no_args_is_help=True)
@with_no_sync
def fit(
    data: shared.Data,
    schema: shared.SchemaFile,
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    output: Annotated[Path, shared.output("The model, as JSON.")],
    measure: Annotated[
        str | None,
        comparing(
            metavar="NAME",
            autocompletion=lambda: list(MEASURES),
            help=f"{' or '.join(MEASURES)}.",
            show_default=f"the schema's, else {MEASURES[0]}",
        ),
    ] = None,
    representatives: Annotated[
        Representatives,
        comparing(
            metavar="NAME",
            help="pam (medoids), all (rows), kmeans-a (centres as labels) or kmeans-b (as shares).",
        ),
    ] = Representatives("pam"),  # noqa: B008
    k: Annotated[
        int | None,
        comparing(
            "-k",
            min=1,
            max=100,
            metavar="N",
            help="Representatives in each class.",
            show_default="chosen",
        ),
    ] = None,
    explained: Annotated[
        float,
        comparing(min=0, max=1, metavar="SHARE", help="The variance that K-means must explain."),
    ] = 0.5,
    penalty: Annotated[
        float | None,
        comparing(
            min=1e-9, metavar="X", help="The lasso's penalty.", show_default="cross-validated"
        ),
    ] = None,
    plot: Annotated[
        Path | None, shared.plot_option("Draw importance and partial dependence")
    ] = None,
    min_compared: MinCompared = None,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Fit a delta-machine, and score it on held-out rows beside logistic regression."""
    with session(quiet, debug) as run:
        require_extra("analysis", command("delta fit"))
        from dissim_cli.analysis.delta.fitting import Fitting
        from dissim_cli.analysis.delta.machine import Recipe
        from dissim_cli.analysis.delta.plots import draw_model
        from dissim_cli.analysis.plots import Picture
        from dissim_cli.jobs.job import Inputs
        from dissim_cli.output.documents import to_json

        inputs, recipe = (
            Inputs(data, schema, measure=measure),
            Recipe(representatives.value, k, explained, penalty, seed, min_compared),
        )
        with Staging(inputs.sources) as staging:
            file, picture = staging.open(output), Picture(staging, plot) if plot else None
            model = Fitting(inputs, target, recipe, run.engine(threads), run.notes).run()
            file.write(to_json(model))
            if picture:
                draw_model(picture, model)
        if not quiet and not is_stream(output):
            _show(model)
            wrote(output, plot)


@delta.command(no_args_is_help=True)
@with_no_sync
def predict(
    data: shared.Data,
    model: Annotated[
        Path, typer.Option(metavar="FILE", readable=False, help="From `dissim delta fit`.")
    ],
    output: Annotated[Path, shared.output("Each row's class and probabilities; - prints CSV.")],
    format_name: Annotated[str | None, shared.format_option(TABLE_FORMATS)] = None,
    raw_labels: shared.RawLabels = False,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Predict each row's class with a fitted model."""
    with session(quiet, debug) as run:
        from dissim_cli.analysis.delta.model import predict_classes
        from dissim_cli.output.records import TableOutput

        with (
            Staging([data, model]) as staging,
            closing(TableOutput(staging, output, format_name, raw_labels)) as table,
        ):
            table.write(predict_classes(data, model, run.engine(threads), run.notes), run.notes)
        if not quiet and not is_stream(output):
            wrote(output)


def _show(model: dict[str, Any]) -> None:
    scores, active = model["scores"], model["representatives"]
    line(
        (f"delta-machine for {model['target']}", "bold"),
        f": {len(active)} of {plural(model['candidate_count'], 'representative')} active, under "
        f"{model['measure']}",
    )
    line()
    sheet = Sheet([f"on {scores['held_out_rows']:,} held-out rows", ">misclassified", ">AUC"])
    for name in ("delta_machine", "logistic_regression"):
        sheet.rows.append(
            [
                name.replace("_", " "),
                f"{scores[name]['misclassification']:.1%}",
                f"{scores[name]['auc']:.3f}",
            ]
        )
    sheet.show()
    line()
    shown = sorted(active, key=lambda entry: -max(map(abs, entry["coefficients"])))[
        :_MOST_REPRESENTATIVES
    ]
    names = [f"<row {e['id']}" if "id" in e else f"centre of {e['size']}" for e in shown]
    sheet = Sheet(["column", "importance (95%)", *names])
    for name, rise in list(model["importance"].items())[:_MOST_COLUMNS]:
        interval = f"{rise['mean']:.3f} ({rise['low']:.3f} to {rise['high']:.3f})"
        sheet.rows.append([name, interval, *(figure(entry["values"][name]) for entry in shown)])
    sheet.rows.append([model["target"], "", *(entry["class"] for entry in shown)])
    sheet.rows.append(
        ["coefficient", "", *(", ".join(map(figure, e["coefficients"])) for e in shown)]
    )
    sheet.show()
    if len(active) > len(shown):
        line((f"and {len(active) - len(shown)} more active representatives, in the model", "dim"))
    line()
