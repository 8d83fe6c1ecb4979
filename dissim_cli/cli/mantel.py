from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from dissim_cli.cli import options as shared
from dissim_cli.cli.options import comparing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import line, print_json
from dissim_cli.text import figure, plural


class Correlation(StrEnum):
    pearson = "pearson"
    spearman = "spearman"


def _matrix(name: str, help: str) -> Any:
    return typer.Argument(metavar=name, readable=False, help=help)


def mantel(
    matrix_a: Annotated[
        Path, _matrix("MATRIX_A", "What `compute` wrote, or square CSV, TSV or PHYLIP.")
    ],
    matrix_b: Annotated[Path, _matrix("MATRIX_B", "Another of the same rows, in any order.")],
    method: Annotated[
        Correlation, comparing(help="Correlate the values, or their ranks.")
    ] = Correlation.pearson,
    as_json: shared.Json = False,
    permutations: shared.Permutations = 999,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Test whether rows that are far apart in one matrix are far apart in another."""
    with session(quiet, debug) as run:
        from dissim_cli.analysis.significance import mantel as test

        found = test.mantel(
            matrix_a, matrix_b, method.value, permutations, seed, run.engine(threads), run.notes
        )
        if as_json:
            print_json(found.document())
            return
        line((f"r = {found.r:.4f}, p = {figure(found.p)}", "bold"))
        extent = f"{plural(found.rows, 'row')}, {plural(permutations, 'permutation')}"
        line((f"{method.title()}'s correlation, one-sided; {extent}", "dim"))
