"""Threads for reading and preparing tables. Arrow and NumPy release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8
_LEAST_SHARED_CELLS = 2**20  # for each thread; fewer take less time than starting it


def thread_pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_thread_count())


def map_on_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    if len(items := list(items)) < 2:
        return list(map(work, items))
    with thread_pool() as pool:
        return list(pool.map(work, items))


def in_shares(work: Callable[[slice], Result], length: int, cells: int) -> list[Result]:
    """A pass over an array, which is cut along an axis of that `length` if it has many cells."""
    if cells < 2 * _LEAST_SHARED_CELLS:
        return [work(slice(0, length))]
    step = -(-length // min(_thread_count(), cells // _LEAST_SHARED_CELLS))
    return map_on_threads(work, (slice(at, at + step) for at in range(0, length, step)))


def _thread_count() -> int:
    return min(pa.cpu_count(), _MOST_THREADS)
