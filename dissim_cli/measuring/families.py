"""Which loops compute a measure."""

from dataclasses import replace
from typing import Any

from dissim_cli.blocks.table import EncodedTable
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops.counts import CountFamily
from dissim_cli.measuring.loops.family import Family
from dissim_cli.measuring.loops.mixed import MixedFamily
from dissim_cli.measuring.loops.sparse import SparseFamily, sparse_loop_pays
from dissim_cli.measuring.loops.vectors import VectorFamily

_FAMILIES: dict[str, type[Family[Any]]] = {
    "mixed": MixedFamily,
    "counts": CountFamily,
    "vectors": VectorFamily,
}


def family_of(config: MeasureConfig) -> Family[Any]:
    family = _FAMILIES[config.measure.family](config)
    return SparseFamily(family) if config.sparse else family


def fitted_config(config: MeasureConfig, reference: EncodedTable) -> MeasureConfig:
    """With all that the measure learns from the reference."""
    config = _FAMILIES[config.measure.family](config).fitted(reference)
    sparse = sparse_loop_pays(config, reference)
    return config if sparse == config.sparse else replace(config, sparse=sparse)
