from typing import Annotated, Any

import typer

from dissim_cli.cli import options as shared
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import Sheet, line, print_json
from dissim_cli.text import figure

_AXIOMS = {
    "symmetric": "symmetric",
    "zero_diagonal": "0 between equal rows",
    "triangle_inequality": "triangle inequality (complete rows)",
}


def measures(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]", autocompletion=shared.measure_names, help="Show just this one."
        ),
    ] = None,
    json: shared.Json = False,
    debug: shared.Debug = False,
) -> None:
    """List the measures, or show one's formula, range and types."""
    with session(debug=debug):
        from dissim_cli.measuring.catalogue import MEASURES, describe_measure, find_measure

        if name is not None:
            (print_json if json else _show_one)(describe_measure(find_measure(name)))
        else:
            (print_json if json else _show_all)([describe_measure(measure) for measure in MEASURES])


def _show_all(entries: Any) -> None:
    rows = [[e["name"], e["family"], e["range"] or "similarity", e["formula"]] for e in entries]
    Sheet(["name", "family", "range", "formula"], list(rows), styles=["bold", "dim"]).show()


def _show_one(entry: Any) -> None:
    from dissim_cli.measuring.coefficients import glossary

    options = (
        f"{name} (default {figure(value or 'from the data')})"
        for name, value in entry["options"].items()
    )
    facts = {
        "also called": ", ".join(entry["aliases"]),
        "formula": entry["formula"],
        "where": glossary(entry["formula"]) if entry["family"] == "counts" else "",
        "dissimilarity": entry["range"] or "none is accepted; use --similarity",
        "similarity": entry["similarity_range"] or "none",
        "takes": ", ".join(entry["types"]) + "; no negative values" * entry["non_negative"],
        "weights": "yes" if entry["weights"] else "no",
        "options": ", ".join(options),
        "axioms": ", ".join(words for key, words in _AXIOMS.items() if entry[key]) or "none",
        "source": entry["source"],
    }
    line((entry["name"], "bold"))
    Sheet(["", ""], [[key, fact] for key, fact in facts.items() if fact], styles=["dim"]).show()
