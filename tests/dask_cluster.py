"""A real Dask scheduler and real workers, on 127.0.0.1 alone, stopped by their own handles."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client

# The scheduler's and the workers' web servers would otherwise listen on every interface.
_LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class LocalCluster:
    def __init__(self, folder):
        self.folder, self.workers = Path(folder), []

    def __enter__(self):
        file = self.folder / "scheduler.json"
        self._scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        try:
            wait_until(lambda: file.exists() and file.read_text().endswith("}"))
            self.address = json.loads(file.read_text())["address"]
            self.client = Client(self.address, set_as_default=False)
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, *_):
        self.client.close()
        self._stop()

    def add_workers(self, count, environment=None):
        options = "--nthreads", "1", "--no-nanny", "--local-directory", self.folder
        self.workers += [
            self._start("worker", self.address, *options, environment=environment)
            for _ in range(count)
        ]
        self._await_workers()

    def kill_worker(self, at=-1):
        worker = self.workers.pop(at)
        worker.kill()
        worker.wait()
        self._await_workers()

    def _await_workers(self):
        wait_until(lambda: len(self.client.nthreads()) == len(self.workers))

    def _start(self, role, *options, environment=None):
        return subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *_LOCAL],
            cwd=self.folder,
            env=os.environ | (environment or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def _stop(self):
        for process in [*self.workers, self._scheduler]:
            process.kill()
            process.wait()


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)
