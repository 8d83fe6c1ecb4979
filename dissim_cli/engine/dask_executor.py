"""The executor for a Dask cluster. It runs the same tasks as the threads do.

What the scheduler must unpickle comes from the standard library, so only workers need dissim.
"""

import logging
import math
import operator
import os
import pkgutil
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dissim_cli.engine.passes import Results
from dissim_cli.engine.regions import Region
from dissim_cli.errors import DissimError, MachineError, Problem, refusal, require_extra
from dissim_cli.frozen import frozen
from dissim_cli.text import listing, quote
from dissim_cli.version import __version__
from dissim_cli.wording import argument

_CONNECT_SECONDS = 5
_REPLACEMENT_SECONDS = 120  # for a worker to come back, once there is none
_POLL_SECONDS = 5
_TASKS_PER_THREAD = 4
_MOST_LOSSES = 3


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    require_extra("distributed", argument("scheduler"))
    if not address.strip():  # given no address, Dask would start a cluster of its own
        raise refusal(f"{argument('scheduler')} needs an address, such as tcp://HOST:8786.")
    import dask.config
    from distributed import Client

    key = "distributed.comm.timeouts.connect"
    is_configured = dask.config.get(key) != dask.config.get(
        key, config=dask.config.merge(*dask.config.defaults)
    )
    timeout = {} if is_configured else {"timeout": _CONNECT_SECONDS}
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its failures reach us as errors
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about mismatched libraries, which no task uses
            client = Client(address, set_as_default=False, **timeout)
    except (ValueError, TypeError) as error:
        raise refusal(f"cannot use the scheduler address {quote(address)}: {error}") from None
    except (OSError, RuntimeError) as error:
        fix = "check the address, that `dask scheduler` runs there, and any TLS settings"
        message = f"cannot reach a scheduler at {quote(address)}: {error.__cause__ or error}"
        raise MachineError(Problem(message, fixes=(fix,))) from None
    with client:
        yield Cluster(client)


@frozen
class _OnWorker:
    task: Callable[[Region], list[Any]]
    version: str

    def __call__(self, rows: range, columns: range, upper: bool) -> list[Any]:
        if self.version != __version__:  # a worker may join after the others were checked
            raise MachineError(f"a worker has dissim {__version__}, and the client {self.version}.")
        return self.task(Region(rows, columns, upper))


class _SharedWork:
    """The task and its table, sent to each worker once."""

    def __init__(self, client: Any, work: _OnWorker) -> None:
        self._client = client
        self._work = client.scatter(work, broadcast=True, hash=False)
        self._placeholders: list[Any] = []

    def submit(self, region: Region) -> Any:
        place = region.rows, region.columns, region.upper
        return self._client.submit(operator.call, self._work, *place, pure=False)

    def keep_copies(self, count: int) -> None:
        """Dask drops the copies that no task waits for, as while a slow reader holds up the run.

        So a task waits for each copy, and asks for a resource that no worker has.
        """
        while len(self._placeholders) < count:
            self._placeholders.append(
                self._client.submit(id, self._work, resources={"dissim-never": 1}, pure=False)
            )

    def release(self) -> None:
        self._placeholders.clear()
        self._work.release()


class Cluster:
    task_pairs = 2**28

    def __init__(self, client: Any) -> None:
        self._client = client
        self._await_workers(_CONNECT_SECONDS)
        versions = client.run(pkgutil.resolve_name, "dissim_cli:__version__", on_error="return")
        problems = [
            Problem(
                f"the worker {worker} has "
                + (f"dissim {found}." if isinstance(found, str) else "no dissim."),
                fixes=(f"install dissim {__version__} where the workers run",),
            )
            for worker, found in sorted(versions.items())
            if found != __version__
        ]
        if problems:
            raise MachineError(*problems)

    def require_shared(self, folder: Path) -> None:
        probe = folder.resolve() / f"probe-{os.urandom(8).hex()}"
        probe.touch()
        try:
            writable = self._client.run(os.access, str(probe), os.W_OK)
        finally:
            probe.unlink()
        if apart := sorted(worker for worker, can in writable.items() if not can):
            message = (
                f"the workers {listing(apart)} do not share this folder, or may not write to it."
            )
            fix = "write to a folder that every machine mounts under the same path"
            raise MachineError(Problem(message, str(folder), (fix,)))

    def map(self, task: Callable[[Region], list[Any]], regions: Iterable[Region]) -> Results:
        try:
            yield from self._map(_OnWorker(task, __version__), iter(regions))
        except (DissimError, MemoryError):
            raise
        except Exception as error:
            raise MachineError(f"the cluster failed: {type(error).__name__}: {error}") from error

    def _map(self, work: _OnWorker, waiting: Iterator[Region]) -> Results:
        window: deque[tuple[Region, Any]] = deque()
        losses, threads, counted_at = 0, 0, -math.inf
        shared = _SharedWork(self._client, work)
        try:
            while True:
                if time.monotonic() > counted_at + _POLL_SECONDS:  # workers come and go
                    workers, counted_at = self._client.nthreads(), time.monotonic()
                    threads = sum(workers.values())
                    shared.keep_copies(len(workers))
                while len(window) < _TASKS_PER_THREAD * max(threads, 1) and (
                    region := next(waiting, None)
                ):
                    window.append((region, shared.submit(region)))
                if not window:
                    return
                try:
                    results = self._result(window[0][1])
                except CancelledError:  # every worker that held the table has gone
                    if (losses := losses + 1) > _MOST_LOSSES:
                        raise MachineError("the cluster keeps losing its workers.") from None
                    self._await_workers(_REPLACEMENT_SECONDS)
                    shared, counted_at = _SharedWork(self._client, work), -math.inf
                    window = deque([(region, shared.submit(region)) for region, _ in window])
                else:
                    yield window.popleft()[0], results
        finally:
            window.clear()  # releasing a future withdraws its task
            shared.release()

    def _result(self, future: Any) -> Any:
        seconds = _POLL_SECONDS
        while True:
            try:
                return future.result(timeout=seconds)
            except TimeoutError:
                if future.status == "error":  # it may be the task's own, as from a network disk
                    raise future.exception() from None
                if future.status == "finished":  # fetching the result needs longer
                    seconds *= 2
                self._await_workers(_REPLACEMENT_SECONDS)

    def _await_workers(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._client.nthreads():
            if time.monotonic() > deadline:
                fix = f"dask worker {self._client.scheduler.address}"
                raise MachineError(Problem("the scheduler has no workers.", fixes=(fix,)))
            time.sleep(0.1)
