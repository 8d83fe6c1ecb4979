"""The processor that Numba compiles for."""

from typing import NamedTuple

from llvmlite.binding import get_host_cpu_name
from numba.core import config
from numba.core.codegen import get_host_cpu_features


class Processor(NamedTuple):
    name: str
    features: str


PROCESSOR = Processor(
    get_host_cpu_name() if config.CPU_NAME is None else config.CPU_NAME,
    get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES,
)
