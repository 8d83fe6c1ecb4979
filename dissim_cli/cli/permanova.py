import math
from typing import TYPE_CHECKING, Annotated

from dissim_cli.cli import options as shared
from dissim_cli.cli import row_options
from dissim_cli.cli.options import comparing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import Sheet, line, print_json
from dissim_cli.text import figure, plural

if TYPE_CHECKING:
    from dissim_cli.analysis.significance.permanova import Permanova

_MOST_SHOWN = 50


def permanova(
    data: row_options.OptionalData = None,
    schema: row_options.OptionalSchema = None,
    *,
    group: Annotated[str, comparing(metavar="COLUMN", help="The groups. This is never compared.")],
    strata: Annotated[
        str | None,
        comparing(metavar="COLUMN", help="Permute only among rows equal on this, such as a block."),
    ] = None,
    pairwise: Annotated[
        bool, comparing("--pairwise", help="Also test every two groups, with Holm's correction.")
    ] = False,
    matrix: row_options.StoredMatrix = None,
    metadata: row_options.Metadata = None,
    measure: shared.MeasureName = None,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    undefined: shared.Substitute = None,
    as_json: shared.Json = False,
    permutations: shared.Permutations = 999,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Test whether groups of rows differ, and whether they are equally spread out."""
    with session(quiet, debug) as run:
        from dissim_cli.analysis.significance import permanova as test
        from dissim_cli.jobs.rows import RowInputs

        inputs = RowInputs.choose(
            data, schema, matrix, metadata, measure=measure, sqrt=sqrt, presence=presence
        )
        design = test.Design(group, strata, pairwise, permutations, seed)
        found = test.permanova(inputs, design, undefined, run.engine(threads), run.notes)
        if as_json:
            print_json(found.document())
        else:
            _show(found, group, test.USUAL_LEVEL)


def _show(found: "Permanova", group: str, level: float) -> None:
    line((f"{group}: F = {figure(found.f)}, R2 = {found.r2:.3f}, p = {figure(found.p)}", "bold"))
    if not math.isnan(found.dispersion.f):
        line(f"dispersion: F = {figure(found.dispersion.f)}, p = {figure(found.dispersion.p)}")
    extent = f"{plural(found.rows, 'row')} in {plural(len(found.groups), 'group')}"
    line((f"{extent}, {plural(found.permutations, 'permutation')}", "dim"))
    if found.dispersion.p < level and found.p < level:
        line("The groups differ in spread, which can make p small though their centres are alike.")
    line()
    groups = [[g.name, f"{g.rows:,}", figure(g.spread)] for g in found.groups[:_MOST_SHOWN]]
    Sheet(["group", ">rows", ">spread"], [*groups]).show()
    if len(found.groups) > _MOST_SHOWN:
        line((f"and {len(found.groups) - _MOST_SHOWN:,} more, which --json lists", "dim"))
    if found.pairwise:
        line()
        pairs = [
            [pair.a, pair.b, *map(_cell, (pair.f, pair.r2, pair.p, pair.p_adjusted))]
            for pair in found.pairwise
        ]
        Sheet(
            ["group", "against", ">F", ">R2", ">p", ">adjusted p"], [*pairs], ("bold", "bold")
        ).show()


def _cell(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}" if value >= 0.001 else figure(value)
