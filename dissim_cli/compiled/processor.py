"""The processor that Numba compiles for."""

import os
import platform
from contextlib import suppress
from typing import NamedTuple

from llvmlite.binding import get_host_cpu_features, get_host_cpu_name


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


def _chosen() -> Processor:
    """This machine's, unless Numba's settings name another."""
    name, features = os.environ.get("NUMBA_CPU_NAME", get_host_cpu_name()), ""
    if name != "generic":
        with suppress(RuntimeError):  # LLVM cannot list them on some systems
            features = get_host_cpu_features().flatten()
    is_arm = platform.machine() in ("aarch64", "arm64")
    return Processor(name, os.environ.get("NUMBA_CPU_FEATURES", features), is_arm)


PROCESSOR = _chosen()
