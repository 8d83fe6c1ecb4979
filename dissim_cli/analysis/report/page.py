"""Gathering the report's parts, and filling in the page."""

from importlib import resources
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from dissim_cli.analysis.checks.run import Checker
from dissim_cli.analysis.clustering.clusters import find_clusters
from dissim_cli.analysis.distances import FiniteDistances, sample_rows
from dissim_cli.analysis.embedding import embed
from dissim_cli.analysis.plots import COLOURS
from dissim_cli.analysis.report import figures
from dissim_cli.attributes.profile_text import in_words, shape_of
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import blocks
from dissim_cli.errors import InputError, Notes, refusal
from dissim_cli.jobs.job import Job
from dissim_cli.jobs.summary import Summarising, Undefined
from dissim_cli.measuring.families import family_of
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.tables.opening import TableSource
from dissim_cli.text import figure, plural, printable
from dissim_cli.wording import command

MAP_ROWS, HEAT_ROWS, MOST_COLUMNS = 1500, 400, 200


def render_report(
    job: Job,
    engine: Engine,
    k: int | None = None,
    substitute: float | None = None,
    holdout: TableSource | None = None,
    seed: int = 0,
) -> str:
    """The pictures are of DATA alone. A reference serves only the checks."""
    checks = _checks(job, engine, holdout, seed)
    if job.right is not None:
        job = Job.within(job.data, job.schema, job.config, job.notes)
    if job.data.rows < 3:
        raise refusal(
            "a report needs at least 3 rows.", f"{command('compute')} shows so small a matrix"
        )
    space = FiniteDistances.of(job, engine, substitute)
    undefined = Undefined(job, "error" if substitute is None else substitute)
    matrix, summarising = undefined.matrix, Summarising(job, undefined)
    engine.run(matrix, blocks(matrix, True, engine.executor.task_pairs), summarising.consumers)
    summary = summarising.document(engine)
    clusters = find_clusters(job, space, "pam", k, seed)

    random = np.random.default_rng(seed)
    mapped, heated = (sample_rows(space.rows, most, random) for most in (MAP_ROWS, HEAT_ROWS))
    embedding = embed(space.part(mapped), 2, seed, Notes())
    ids = [str(job.data.ids[row]) for row in mapped.tolist()]
    shares = _column_shares(space.part(heated).computed)
    names = sorted(summary["columns"], key=lambda name: -(shares or {}).get(name, -1))
    return _template().render(
        summary=summary,
        formula=job.config.measure.definition(),
        clusters=clusters.summary(),
        colours=COLOURS,
        heat=figures.heat_map(space.part(heated), clusters.labels[heated]),
        points=list(
            zip(figures.map_points(embedding), clusters.labels[mapped].tolist(), ids, strict=True)
        ),
        map_size=(figures.MAP_WIDTH, figures.MAP_HEIGHT),
        embedding=embedding.summary(),
        shares=shares,
        columns={name: summary["columns"][name] for name in names[:MOST_COLUMNS]},
        checks=checks,
        notes=list(job.notes),
    )


def _column_shares(matrix: PairwiseMatrix) -> dict[str, float] | None:
    if (totals := family_of(matrix.config).column_shares(matrix.left)) is None:
        return None
    whole = sum(totals) or 1
    return {name: total / whole for name, total in zip(matrix.left.names, totals, strict=True)}


def _checks(
    job: Job, engine: Engine, holdout: TableSource | None, seed: int
) -> list[dict[str, Any]]:
    """A check that cannot be evaluated is shown as that, and does not cost the page."""
    checker, shown = Checker(job, job.schema.checks, engine, holdout, seed), []
    for check in job.schema.checks:
        try:
            shown.append(checker.evaluate(check).to_document())
        except InputError as error:
            shown.append(
                {
                    "name": check.kind,
                    "passed": None,
                    "message": job.notes.wording(error.unworded[0].message),
                    "findings": [],
                }
            )
    return shown


def _shortened(value: object, most: int = 80) -> str:
    text = str(value)
    return text if len(text) <= most else text[: most - 3] + "..."


def _template() -> jinja2.Template:
    def tame(value: object) -> object:
        return (
            printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
        )

    environment = jinja2.Environment(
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
        "short": _shortened,
    }
    return environment.from_string((resources.files(__package__) / "page.html").read_text("utf-8"))
