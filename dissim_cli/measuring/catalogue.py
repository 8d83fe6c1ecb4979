"""Every measure, by name."""

from typing import Any

from dissim_cli.errors import refusal
from dissim_cli.measuring.coefficients import COEFFICIENTS
from dissim_cli.measuring.mixed import MIXED
from dissim_cli.measuring.record import Measure
from dissim_cli.measuring.vectors import VECTORS
from dissim_cli.text import fold, quote, suggestion
from dissim_cli.wording import command

MEASURES: list[Measure] = [*MIXED, *VECTORS, *COEFFICIENTS]
BY_NAME = {name: measure for measure in MEASURES for name in (measure.name, *measure.aliases)}

# Programs and papers disagree on what these mean.
AMBIGUOUS = {
    "tanimoto": ("jaccard", "rogers_tanimoto", "vector_tanimoto", "tanimoto_distance"),
    "kulczynski": ("kulczynski_1", "kulczynski_2"),
    "yule": ("yule_q", "yule_y", "yule_distance"),
    **dict.fromkeys(
        ("sokal_sneath", "sokal_sneath_1", "sokal_sneath_2"), ("sokal_sneath_a", "sokal_sneath_ad")
    ),
}


def find_measure(name: str) -> Measure:
    key = fold(name).replace("-", "_").replace(" ", "_")
    if key in AMBIGUOUS:
        *others, last = AMBIGUOUS[key]
        raise refusal(
            f"the measure {quote(name)} is ambiguous: it may mean {', '.join(others)} or {last}.",
            f"name one of them; {command('measures', 'NAME')} shows its formula",
        )
    if key not in BY_NAME:
        near = suggestion(key, BY_NAME)
        raise refusal(
            f"there is no measure {quote(name)}.{near}", f"{command('measures')} lists them"
        )
    return BY_NAME[key]


def describe_measure(measure: Measure) -> dict[str, Any]:
    unit_similarity = "0..1" if measure.has_similarity else None
    return {
        "name": measure.name,
        "aliases": list(measure.aliases),
        "family": measure.family,
        "formula": measure.definition(),
        "range": measure.range and str(measure.range),
        "similarity_range": str(measure.similarity_range)
        if measure.similarity_range
        else unit_similarity,
        "types": measure.types(),
        "options": dict(measure.options),
        "weights": measure.takes_weights,
        "non_negative": measure.non_negative,
        "symmetric": measure.symmetric,
        "zero_diagonal": measure.zero_diagonal,
        "triangle_inequality": measure.triangle,
        "source": measure.source,
    }
