"""Syncing, side files and hidden files."""

import errno
import os
import sys
import threading
from pathlib import Path

import pytest
import typer

from dissim_cli.cli.app import make_app
from dissim_cli.output.staging import Staging, hidden_files
from tests.random_tables import MIXED_SCHEMA, mixed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs inodes and flock")
INPUTS = ["data.csv", "schema.yaml"]


def compute(dissim, out, *options, **settings):
    return dissim.on(mixed(5), MIXED_SCHEMA, "compute", "-o", out, *options, **settings)


@pytest.fixture
def events(monkeypatch):
    """Each sync and rename, in order, with the inode that it acts on."""
    log = []

    def record(name, kind):
        original = getattr(os, name)

        def recording(file, *rest):
            log.append((kind, os.stat(file).st_ino))  # noqa: PTH116
            original(file, *rest)

        monkeypatch.setattr(os, name, recording)

    record("fsync", "sync"), record("replace", "rename"), record("rename", "rename")
    return log


@pytest.mark.parametrize(("out", "count"), [("m.npy", 3), ("m.zarr", 2)])
def test_all_is_synced_before_any_rename_and_the_folder_after(dissim, events, out, count):
    compute(dissim, out)
    outputs = list(Path().glob(f"{out}*"))
    renames = [events.index(("rename", path.stat().st_ino)) for path in outputs]
    assert len(renames) == count
    for path in [*outputs, *Path(out).rglob("*")]:
        assert ("sync", path.stat().st_ino) in events[: min(renames)], path
    assert events[-2:] == [("rename", Path(out).stat().st_ino), ("sync", Path().stat().st_ino)]


@pytest.mark.parametrize("out", ["m.npy", "m.zarr"])
def test_no_sync_holds_for_its_own_run(dissim, events, out):
    compute(dissim, out, "--no-sync")
    assert {kind for kind, _ in events} == {"rename"}
    assert Staging([]).sync


def test_every_command_with_an_output_takes_no_sync():
    groups, takes = [typer.main.get_command(make_app())], {}
    for command in groups:
        groups += getattr(command, "commands", {}).values()
        takes[command.name] = any("--no-sync" in option.opts for option in command.params)
    writing = "init compute neighbors check cluster embed report fit predict"
    assert all(takes[name] for name in writing.split())
    assert not any(takes[name] for name in ("describe", "explain", "measures"))


def test_a_large_file_is_synced_as_it_grows_and_a_failure_there_is_not_lost(dissim, monkeypatch):
    tried = threading.Event()

    def fail_once(descriptor):
        if not tried.is_set():
            tried.set()
            raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", fail_once)
    monkeypatch.setattr(hidden_files, "_WRITE_BACK_BYTES", 10**5)
    dissim.write("out", "old")
    with pytest.raises(OSError, match="Input/output"), Staging([]) as staging:
        staging.open(Path("out")).write(bytes(10**6))
        assert tried.wait(30)
    assert (dissim.files(), Path("out").read_text()) == (["out"], "old")


def test_a_file_system_with_neither_sync_nor_locks(dissim, monkeypatch):
    def unsupported(*_, **__):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    monkeypatch.setattr(os, "fsync", unsupported)
    monkeypatch.setattr("filelock.lock_descriptor", unsupported)
    perhaps_in_use = dissim.write(".m.csv.0123abcd.partial", "")
    compute(dissim, "m.csv", "--no-summary")
    assert dissim.files() == sorted([*INPUTS, perhaps_in_use, "m.csv"])


@pytest.mark.parametrize(
    ("out", "again", "kept"),
    [
        ("m.npy", ["compute", "--no-summary"], ["m.npy.ids.csv"]),
        ("m.npy", ["compute", "--summary", "s.json"], ["m.npy.ids.csv", "s.json"]),
        ("m.npy", ["neighbors", "--format", "csv"], []),
        ("m.zarr", ["compute", "--no-summary"], []),
    ],
)
def test_a_rerun_removes_the_side_files_that_it_does_not_write(dissim, out, again, kept):
    compute(dissim, out, "--against", "data.csv")
    dissim.on(mixed(5), MIXED_SCHEMA, *again, "-o", out)
    assert dissim.files() == sorted([*INPUTS, out, *kept])


def test_the_summary_of_another_command_is_removed_too(dissim):
    dissim.on(mixed(9), MIXED_SCHEMA, "embed", "-o", "out.csv", "--undefined", 1)
    compute(dissim, "out.csv", "--no-summary")
    assert dissim.files() == sorted([*INPUTS, "out.csv"])


def test_a_failed_run_removes_no_side_file(dissim):
    compute(dissim, "m.npy", "--against", "data.csv")
    before = dissim.files()
    with pytest.raises(ZeroDivisionError), Staging([]) as staging:
        staging.open(Path("m.npy")).write(bytes(1 // 0))
    assert dissim.files() == before


def test_inputs_and_users_own_files_are_no_side_files(dissim):
    names = [
        dissim.write("out", "old"),
        dissim.write("out.summary.json", '{"mine": true}'),
        dissim.write("out.ids.csv", "id,remark\n1,mine\n"),
        dissim.write("out.reference_ids.csv", "id\n1\n"),
        dissim.write("new.ids.csv", "id\n1\n"),
    ]
    with Staging(["out.reference_ids.csv"]) as staging:
        staging.open(Path("out")), staging.open(Path("new"))
    assert dissim.files() == sorted([*names, "new"])


def test_hidden_files_are_removed_if_abandoned_and_surely_ours(dissim):
    here, elsewhere = hidden_files._host_mark(), ".dissim-00000000"
    for name in (
        f".m.csv.0123abcd{elsewhere}.partial",
        f".m.csv.reference_ids.csv.0123abcd{elsewhere}.partial",
        f".other.png.0123abcd{here}.partial",
    ):
        dissim.write(name, "")
    kept = [
        dissim.write(f".other.csv.0123abcd{elsewhere}.partial", ""),
        dissim.write(".profile.0123abcd.partial", "another program's"),
        dissim.write(f".rescued.csv.0123abcd{here}.partial", "an input"),
    ]
    with Staging(kept[-1:]) as staging:
        staging.open(Path("m.csv"))
    assert dissim.files() == sorted([*kept, "m.csv"])


def test_a_running_jobs_file_is_left_alone_until_it_is_renamed(dissim):
    running = hidden_files.HiddenFile(dissim.folder / "out", sync=False)
    for step in (lambda: None, lambda: running.file.write(b"first"), running.finish):
        step()
        with Staging([]) as staging:
            staging.open(Path("out")).write(b"second")
    running.publish(), running.close()
    assert (dissim.files(), Path("out").read_text()) == (["out"], "first")


def test_a_file_that_is_removed_before_it_is_locked_is_made_again(dissim, monkeypatch):
    lock = hidden_files.try_to_lock

    def after_another_runs_clearing(descriptor):
        monkeypatch.setattr(hidden_files, "try_to_lock", lock)
        hidden_files.remove_abandoned(dissim.folder / "out", spare=lambda _: False)
        assert dissim.files() == []
        return lock(descriptor)

    monkeypatch.setattr(hidden_files, "try_to_lock", after_another_runs_clearing)
    with Staging([]) as staging:
        staging.open(Path("out")).write(b"whole")
    assert Path("out").read_text() == "whole"


def test_the_longest_name(dissim):
    with Staging([]) as staging:
        staging.open(Path("x" * 255)).write(b"whole")
    assert dissim.files() == ["x" * 255]
