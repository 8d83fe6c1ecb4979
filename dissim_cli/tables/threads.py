"""Threads for reading. Arrow and NumPy release the GIL."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

_MOST_THREADS = 8


def thread_pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS))
