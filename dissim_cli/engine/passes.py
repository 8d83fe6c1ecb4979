"""One pass over the pairs: regions go to an executor, and their results to consumers, in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import field
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol, TypeVar

from dissim_cli.engine.machine import usable_cores
from dissim_cli.engine.regions import Region
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import Tile, TileSource

T = TypeVar("T")


class Part(Protocol):
    """A consumer's work on one region, done by a worker."""

    def add(self, tile: Tile) -> None: ...

    def finish(self) -> Any: ...


class Consumer(Protocol):
    @property
    def start(self) -> Callable[[Region], Part]:
        """Goes to the workers, so it must pickle, and hold nothing that `collect` changes."""

    def collect(self, result: Any) -> None:
        """Takes each part's result, in the order of the regions."""


class Gathering:
    """A consumer that only keeps its parts' results."""

    def __init__(self, start: Callable[[Region], Part]) -> None:
        self.start = start
        self.results: list[Any] = []
        self.collect = self.results.append


@frozen
class Task:
    """All that a worker needs for any region."""

    matrix: TileSource
    starts: Sequence[Callable[[Region], Part]]

    def __call__(self, region: Region) -> list[Any]:
        parts = [start(region) for start in self.starts]
        for rows, columns in region.tiles():
            tile = self.matrix.tile(rows, columns)
            for part in parts:
                part.add(tile)
        return [part.finish() for part in parts]


Results = Generator[tuple[Region, list[Any]], None, None]


class Executor(Protocol):
    @property
    def task_pairs(self) -> int:
        """About how many pairs make a task worth sending."""

    def require_shared(self, folder: Path) -> None:
        """Refuse a folder that some worker cannot write to."""

    def map(self, task: Callable[[Region], list[Any]], regions: Iterable[Region]) -> Results: ...


class Threads:
    task_pairs = 2**24

    def __init__(self, count: int | None = None) -> None:
        if count is not None and count < 1:
            raise refusal(f"the number of threads must be 1 or more, not {count}.")
        self.count = count or usable_cores()

    def require_shared(self, folder: Path) -> None:
        pass

    def map(self, task: Callable[[Region], list[Any]], regions: Iterable[Region]) -> Results:
        waiting = iter(regions)
        firsts = list(islice(waiting, 2))
        regions = chain(firsts, waiting)
        if self.count == 1 or len(firsts) < 2:  # starting a thread takes longer than a small job
            yield from ((region, task(region)) for region in regions)
            return
        pool = ThreadPoolExecutor(self.count)
        try:
            submitted = ((region, pool.submit(task, region)) for region in regions)
            for region, future in ahead(submitted, self.count + 2):
                yield region, future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def ahead(items: Iterator[T], count: int) -> Iterator[T]:
    """Draw only `count` items ahead, so that results cannot pile up behind a slow consumer."""
    window: deque[T] = deque()
    for item in items:
        window.append(item)
        if len(window) >= count:
            yield window.popleft()
    while window:
        yield window.popleft()


Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]
"""Given a label and the total, opens a context with a function that counts work as done."""


def no_progress(label: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda done: None)


class Regions(Protocol):
    @property
    def pairs(self) -> int: ...

    def __iter__(self) -> Iterator[Region]: ...


@frozen
class Engine:
    executor: Executor = field(default_factory=Threads)
    progress: Progress = no_progress

    def run(
        self,
        matrix: TileSource,
        regions: Regions,
        consumers: Sequence[Consumer],
        label: str = "comparing",
    ) -> None:
        task = Task(matrix, [consumer.start for consumer in consumers])
        with (
            self.progress(label, regions.pairs) as advance,
            closing(self.executor.map(task, regions)) as finished,
        ):
            for region, results in finished:
                for consumer, result in zip(consumers, results, strict=True):
                    consumer.collect(result)
                advance(region.pairs)
