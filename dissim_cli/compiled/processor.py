"""The processor that Numba compiles for."""

import platform
from typing import NamedTuple

from llvmlite.binding import get_host_cpu_name
from numba.core import config
from numba.core.codegen import get_host_cpu_features


class Processor(NamedTuple):
    name: str
    features: str
    is_arm: bool = False

    @property
    def vector_floats(self) -> int:
        """How many floats a vector register holds: AVX-512's, NEON's or else AVX2's."""
        return 8 if "+avx512f" in self.features else 2 if self.is_arm else 4

    @property
    def registers(self) -> int:
        return 16 if self.vector_floats == 4 else 32


PROCESSOR = Processor(
    get_host_cpu_name() if config.CPU_NAME is None else config.CPU_NAME,
    get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES,
    platform.machine() in ("aarch64", "arm64"),
)
