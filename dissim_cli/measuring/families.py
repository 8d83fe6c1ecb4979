"""Which loops compute a measure.

They are imported on first use, so that a run loads only those of its own measure.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dissim_cli.blocks.table import EncodedTable
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.sparsity import sparse_loop_pays

if TYPE_CHECKING:
    from dissim_cli.measuring.loops.family import Family


def family_of(config: MeasureConfig) -> "Family[Any]":
    if not config.sparse:
        return _dense_family(config)
    from dissim_cli.measuring.loops.sparse import SparseFamily

    return SparseFamily(_dense_family(config))


def fitted_config(config: MeasureConfig, reference: EncodedTable) -> MeasureConfig:
    """With all that the measure learns from the reference."""
    config = _dense_family(config).fitted(reference)
    sparse = sparse_loop_pays(config, reference)
    return config if sparse == config.sparse else replace(config, sparse=sparse)


def _dense_family(config: MeasureConfig) -> "Family[Any]":
    if config.measure.family == "mixed":
        from dissim_cli.measuring.loops.mixed import MixedFamily

        return MixedFamily(config)
    if config.measure.family == "counts":
        from dissim_cli.measuring.loops.counts import CountFamily

        return CountFamily(config)
    from dissim_cli.measuring.loops.vectors import VectorFamily

    return VectorFamily(config)
