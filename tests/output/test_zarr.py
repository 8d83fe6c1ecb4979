"""Resuming a store that was damaged while it waited."""

import os
from pathlib import Path

import numpy as np
import pytest
import zarr
from numpy.testing import assert_array_equal

from dissim_cli.output.formats import zarr as store_format
from tests.random_tables import MIXED_SCHEMA, mixed


def compute(dissim, out, *options, **settings):
    return dissim.on(mixed(150), MIXED_SCHEMA, "compute", "-o", out, *options, **settings)


@pytest.fixture
def unfinished(dissim, monkeypatch):
    """The work of a run that stopped just short of publishing, in chunks of 16 rows."""

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(store_format, "CHUNK_ROWS", 16)
    with monkeypatch.context() as patch:
        patch.setattr(store_format._StagedStore, "publish", interrupt)
        compute(dissim, "m.zarr", "--no-sync", exit_code=130)
    return next(Path("m.zarr.partial").glob("*/"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(bytes(file.stat().st_size)),
        lambda file: file.write_bytes(file.read_bytes()[:-8]),
        Path.unlink,
    ],
    ids=["zeroed", "cut", "lost"],
)
@pytest.mark.parametrize(
    "names",
    [["store/c/1/0"], ["store/c/9/0", "checkpoints/128/0"], ["store/zarr.json"]],
    ids=["chunk", "chunk and checkpoint", "metadata"],
)
def test_what_is_damaged_is_computed_again(dissim, unfinished, names, damage):
    for name in names:
        damage(unfinished / name)
    assert "resuming" in compute(dissim, "m.zarr").stderr
    compute(dissim, "m.npy")
    assert_array_equal(zarr.open("m.zarr", mode="r")[:], np.load("m.npy"))
    assert dissim.json("m.zarr.summary.json") == dissim.json("m.npy.summary.json")


def test_chunks_of_an_unsynced_run_are_synced_on_resuming(dissim, unfinished, monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    chunks = {chunk.stat().st_ino for chunk in unfinished.glob("store/c/*/*")}
    compute(dissim, "m.zarr")
    assert len(chunks & synced) == 10


def test_one_run_at_a_time(dissim, unfinished):
    with (unfinished.parent / "dissim.lock").open("ab") as held:
        assert store_format.try_to_lock(held.fileno())
        assert "another run is writing" in compute(dissim, "m.zarr", exit_code=2).stderr
    assert (unfinished / "store/c/9/0").exists()
