"""Which loops compute a measure."""

from typing import Any

from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops.counts import CountFamily
from dissim_cli.measuring.loops.family import Family
from dissim_cli.measuring.loops.mixed import MixedFamily
from dissim_cli.measuring.loops.vectors import VectorFamily

_FAMILIES: dict[str, type[Family[Any]]] = {
    "mixed": MixedFamily,
    "counts": CountFamily,
    "vectors": VectorFamily,
}


def family_of(config: MeasureConfig) -> Family[Any]:
    return _FAMILIES[config.measure.family](config)
