"""Gathering the report's parts, and filling in the page."""

from dataclasses import replace
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.run import Checker
from dissim_cli.analysis.clustering.clusters import Clusters
from dissim_cli.analysis.clustering.finding import find_clusters
from dissim_cli.analysis.clustering.request import ClusterRequest
from dissim_cli.analysis.distances import FiniteDistances, sample_rows
from dissim_cli.analysis.plots import COLOURS
from dissim_cli.analysis.report import figures
from dissim_cli.analysis.report.baseline import shuffled_baseline
from dissim_cli.analysis.report.contrasts import Contrasts, cluster_names
from dissim_cli.analysis.report.outcome import OutcomeColumn
from dissim_cli.arrays import Ints
from dissim_cli.attributes.profile_text import in_words, shape_of
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.job import Job, prepare
from dissim_cli.jobs.rows import RowInputs, open_rows
from dissim_cli.jobs.summary import summarise
from dissim_cli.measuring.families import family_of
from dissim_cli.schema.reading import read_table
from dissim_cli.tables.opening import TableSource
from dissim_cli.text import figure, plural, printable, shortened
from dissim_cli.wording import argument, command

MAP_ROWS, HEAT_ROWS, MOST_COLUMNS = 1500, 400, 200
MOST_CARDS, MOST_COMPARED = 30, 12
"""Clusters that are described, and those that stand side by side in the table."""


@frozen
class ReportRequest:
    clusters: ClusterRequest
    title: str | None = None
    outcome: str | None = None
    holdout: TableSource | None = None


def render_report(inputs: RowInputs, request: ReportRequest, engine: Engine, notes: Notes) -> str:
    inputs, checks = _checks(inputs, request, engine, notes)
    named = [request.outcome] if request.outcome else []
    rows = open_rows(request.clusters.suited(inputs, notes), notes, uncompared=named)
    if rows.matrix.shape[0] < 3:
        raise refusal(
            "a report needs at least 3 rows.", f"{command('compute')} shows so small a matrix"
        )
    outcome = OutcomeColumn.read(rows.annotations[0], request.outcome) if request.outcome else None
    clusters = find_clusters(rows, request.clusters, engine)
    parts = _findings(clusters, request.outcome, engine) | _diagnostics(clusters, engine)
    return _template().render(
        **parts,
        title=request.title or rows.provenance["input"]["file"],
        outcome=outcome and outcome.by_cluster(clusters.labels),
        checks=checks,
        colours=COLOURS,
        notes=list(notes),
    )


def _findings(clusters: Clusters, outcome: str | None, engine: Engine) -> dict[str, Any]:
    traits, count, job = clusters.traits, len(clusters.sizes), clusters.rows.job
    contrasts = Contrasts.of(traits, min(count, MOST_COMPARED), outcome)
    compared = job.left.names if job else []
    described = [name for name in compared if name not in traits.undescribed]
    return {
        "clusters": clusters.summary(),
        "names": cluster_names(traits, min(count, MOST_CARDS)),
        "traits": [traits.of_cluster(at) for at in range(min(count, MOST_CARDS))],
        "baseline": shuffled_baseline(clusters, engine),
        "contrasts": contrasts,
        "side_by_side": range(min(count, MOST_COMPARED)),
        "compared": len(compared),
        "even": [name for name in described if name not in contrasts.differing],
        "undescribed": [name for name in compared if name in traits.undescribed],
    }


def _diagnostics(clusters: Clusters, engine: Engine) -> dict[str, Any]:
    """The pictures leave out thin rows, which would look close to everything."""
    rows, request, solid = clusters.rows, clusters.request, np.flatnonzero(~clusters.thin)
    distances = FiniteDistances.of(rows, engine, request.substitute)
    random = np.random.default_rng(request.seed)
    mapped, heated = (solid[sample_rows(len(solid), n, random)] for n in (MAP_ROWS, HEAT_ROWS))
    return {
        "solid": len(solid),
        "map": figures.cluster_map(
            distances.part(mapped),
            clusters.labels[mapped],
            rows.ids[0].to_list(mapped),
            request.seed,
        ),
        "heat": figures.heat_map(distances.part(heated), clusters.labels[heated]),
        "table": rows.job and _of_table(rows.job, heated, request.substitute, engine),
    }


def _of_table(job: Job, sample: Ints, substitute: float | None, engine: Engine) -> dict[str, Any]:
    """What a stored matrix does not have."""
    summary, shares = summarise(job, "nan" if substitute is None else substitute, engine), None
    if (totals := family_of(job.config).column_shares(job.left.take(sample))) is not None:
        whole = sum(totals) or 1
        shares = {name: total / whole for name, total in zip(job.left.names, totals, strict=True)}
    names = sorted(summary["columns"], key=lambda name: -(shares or {}).get(name, -1))
    return summary | {
        "formula": job.config.measure.definition(),
        "shares": shares,
        "shown": {name: summary["columns"][name] for name in names[:MOST_COLUMNS]},
    }


def _checks(
    inputs: RowInputs, request: ReportRequest, engine: Engine, notes: Notes
) -> tuple[RowInputs, list[Outcome]]:
    """The checks see the tables as `check` does, whatever the outcome and the method.

    Also returns the inputs of all else, which is of the first table alone.
    """
    if (table := inputs.table) is None:
        if request.holdout is not None:
            raise refusal(f"{argument('holdout')} is for a schema's checks, and a matrix has none.")
        return inputs, []
    table = replace(table, schema=(schema := table.load_schema()))
    if not schema.checks:
        for name, given in (("against", table.against), ("holdout", request.holdout)):
            if given is not None:
                notes.add(f"{argument(name)} is for the schema's checks, and it lists none")
        return replace(inputs, table=replace(table, against=None)), []
    table = replace(table, data=read_table(table.data, schema))  # a pipe can be read only once
    seed, min_compared = request.clusters.seed, request.clusters.min_compared
    job = prepare(table, notes)
    outcomes = Checker(job, schema.checks, engine, request.holdout, seed, min_compared).run()
    return replace(inputs, table=replace(table, against=None)), outcomes


def _template() -> jinja2.Template:
    def tame(value: object) -> object:
        return (
            printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
        )

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=tame,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "figure": figure,
        "plural": plural,
        "in_words": in_words,
        "shape_of": shape_of,
        "percent": lambda share: f"{share:.0%}" if not 0 < share < 0.01 else "<1%",
        "short": lambda value, most=80: shortened(str(value), most),
    }
    return environment.get_template("page.html")
