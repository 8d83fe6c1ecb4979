"""Which loops compute a measure.

They are imported on first use, so that a command that compares no rows starts without Numba.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dissim_cli.blocks.table import EncodedTable
from dissim_cli.measuring.config import MeasureConfig

if TYPE_CHECKING:
    from dissim_cli.measuring.loops.family import Family


def family_of(config: MeasureConfig) -> "Family[Any]":
    from dissim_cli.measuring.loops.sparse import SparseFamily

    family = _dense_family(config)
    return SparseFamily(family) if config.sparse else family


def fitted_config(config: MeasureConfig, reference: EncodedTable) -> MeasureConfig:
    """With all that the measure learns from the reference."""
    from dissim_cli.measuring.loops.sparse import sparse_loop_pays

    config = _dense_family(config).fitted(reference)
    sparse = sparse_loop_pays(config, reference)
    return config if sparse == config.sparse else replace(config, sparse=sparse)


def _dense_family(config: MeasureConfig) -> "Family[Any]":
    from dissim_cli.measuring.loops.counts import CountFamily
    from dissim_cli.measuring.loops.mixed import MixedFamily
    from dissim_cli.measuring.loops.vectors import VectorFamily

    families: dict[str, type[Family[Any]]] = {
        "mixed": MixedFamily,
        "counts": CountFamily,
        "vectors": VectorFamily,
    }
    return families[config.measure.family](config)
