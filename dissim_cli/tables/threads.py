"""Threads for reading. Arrow and NumPy release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8


def thread_pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS))


def map_on_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    if len(items := list(items)) < 2:
        return list(map(work, items))
    with thread_pool() as pool:
        return list(pool.map(work, items))
