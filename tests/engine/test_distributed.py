import errno
import hashlib
import os
import re
import shutil
import socket
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest

from dissim_cli.engine.dask_executor import Cluster
from dissim_cli.engine.regions import Region
from dissim_cli.errors import MachineError
from dissim_cli.jobs.job import VERSIONS
from dissim_cli.search import finding
from tests.conftest import COMMAND, Dissim
from tests.dask_cluster import LocalCluster, wait_until
from tests.random_tables import MIXED_SCHEMA, mixed

pytestmark = pytest.mark.xdist_group("cluster")
JOB = ("compute", "data.csv", "-s", "schema.yaml", "--dtype", "float32")
LONG = 16_000


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with LocalCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(running):
    running.add_workers(2 - len(running.workers))
    return running


def digests(*names):
    files = [
        file
        for name in names
        for file in sorted([Path(name), *Path(name).rglob("*")])
        if file.is_file()
    ]
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]


def of_store(name):
    return digests(name, f"{name}.summary.json")


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    """Its folder, and the digests of its local run."""
    dissim = Dissim(tmp_path_factory.mktemp("long"))
    dissim.write("data.csv", mixed(LONG)), dissim.write("schema.yaml", MIXED_SCHEMA)
    with chdir(dissim.folder):
        dissim(*JOB, "-o", "local.zarr")
        local = of_store("local.zarr")
        shutil.rmtree("local.zarr")
    return dissim.folder, local


@pytest.fixture
def expected(dissim, long_job):
    """Puts the long job's table and schema in place, and gives its digests."""
    folder, local = long_job
    for name in ("data.csv", "schema.yaml"):
        shutil.copy(folder / name, name)
    yield local
    for store in dissim.folder.glob("*.zarr*/"):
        shutil.rmtree(store)


def checkpoints():
    return [path for path in Path().glob("m.zarr.partial/*/checkpoints/*/*") if not path.suffix]


def start(*options):
    process = subprocess.Popen([*COMMAND, *JOB, "-o", "m.zarr", *options], stderr=subprocess.PIPE)
    wait_until(lambda: checkpoints() or process.poll() is not None)
    assert process.poll() is None, process.stderr.read()
    return process


@pytest.mark.parametrize(
    ("command", "out"),
    [
        ("compute", "m.zarr"),
        ("compute --layout condensed", "m.npy"),
        ("compute --against few.csv", "m.csv"),
        ("neighbors -k 3 --by c0 --min-compared 0.8", "n.csv"),
        ("neighbors", "n.npz"),
    ],
)
def test_results_are_those_of_a_local_run(dissim, cluster, command, out):
    dissim.write("few.csv", mixed(9, seed=1))
    dissim.on(mixed(4500), MIXED_SCHEMA, command, "-o", out)
    local = of_store(out)
    dissim.on(
        mixed(4500), MIXED_SCHEMA, command, "-o", f"far-{out}", "--scheduler", cluster.address
    )
    assert of_store(f"far-{out}") == local


def test_the_search_tree_goes_to_the_workers(dissim, cluster, monkeypatch):
    monkeypatch.delattr(finding, "RowScan")  # so that the run fails unless it takes the tree
    job = mixed(6000, missing=0)[["x0", "c0"]], MIXED_SCHEMA, "neighbors", "-o", "-"
    assert dissim.on(*job, "--scheduler", cluster.address).stdout == dissim.on(*job).stdout


def test_checks_are_those_of_a_local_run(dissim, cluster):
    schema = MIXED_SCHEMA | {
        "checks": [{"outliers": {"beyond": 0.15}}, {"statistic": {"name": "pairs.std", "max": 0}}]
    }
    local, far = (
        dissim.on(mixed(2500), schema, "check", "--json", *options, exit_code=1).stdout
        for options in ([], ["--scheduler", cluster.address])
    )
    assert far == local


@pytest.mark.parametrize("killed", [1, 2])
def test_workers_killed_mid_run(cluster, expected, killed):
    with start("--scheduler", cluster.address) as process:
        for _ in range(killed):
            cluster.kill_worker()
        cluster.add_workers(killed - 1)
        assert process.wait(timeout=100) == 0, process.stderr.read()
    assert of_store("m.zarr") == expected


@pytest.mark.parametrize("is_local", [False, True])
def test_a_killed_client_resumes_and_computes_only_what_is_missing(
    dissim, cluster, expected, is_local
):
    options = [] if is_local else ["--scheduler", cluster.address]
    with start(*options) as process:
        process.kill()
    wait_until(lambda: not any(cluster.client.processing().values()))
    assert not Path("m.zarr").exists()
    store = next(Path().glob("m.zarr.partial/*/store"))
    written = {
        chunk.relative_to(store): chunk.stat().st_mtime_ns
        for chunk in store.glob("c/*/*")
        if not chunk.suffix
    }
    finished = len(checkpoints())

    said = dissim(*JOB, "-o", "m.zarr", *options).stderr
    done, total = (
        int(count.replace(",", ""))
        for count in re.search(r"resuming: (\S+) of (\S+)", said).groups()
    )
    assert finished * 3712**2 <= done < total == LONG**2
    assert {chunk: ("m.zarr" / chunk).stat().st_mtime_ns for chunk in written} == written
    assert of_store("m.zarr") == expected
    assert not Path("m.zarr.partial").exists()


def test_only_the_same_job_resumes_and_it_skips_what_is_finished(dissim, monkeypatch):
    from dissim_cli.engine.passes import Task

    computed, compute = [], Task.__call__

    def stops_at_the_fourth(task, region):
        computed.append(region)
        if len(computed) == 4:
            raise KeyboardInterrupt
        return compute(task, region)

    def run(frame, *options, exit_code):
        return dissim.on(
            frame,
            MIXED_SCHEMA,
            "compute",
            "-o",
            "m.zarr",
            "--threads",
            1,
            *options,
            exit_code=exit_code,
        ).stderr

    monkeypatch.setattr(Task, "__call__", stops_at_the_fourth)
    run(mixed(4200), exit_code=130)
    for frame, options in ((mixed(4200, seed=1), []), (mixed(4200, seed=1), ["--sqrt"])):
        computed.clear()
        assert "starting afresh" in run(frame, *options, exit_code=130)
    assert "resuming" in run(mixed(4200, seed=1), "--sqrt", exit_code=0)
    assert computed[4:] == [computed[3]]

    computed.clear()
    with monkeypatch.context() as earlier:  # whose values may differ in their last bits
        earlier.setitem(VERSIONS, "dissim_version", "0.1.0")
        run(mixed(4200), exit_code=130)
    assert "starting afresh" in run(mixed(4200), exit_code=0)
    assert computed[4:8] == computed[:4]


def test_a_folder_that_is_no_store_is_left_alone(dissim):
    Path("m.zarr").mkdir()
    Path("m.zarr/mine").touch()
    assert (
        "left alone"
        in dissim.on(mixed(5), MIXED_SCHEMA, "compute", "-o", "m.zarr", exit_code=2).stderr
    )


@pytest.mark.parametrize("number", [errno.ETIMEDOUT, errno.EPIPE, errno.ENOSPC])
def test_a_workers_own_error_ends_the_run_as_the_machines(cluster, number):
    def fail(region):
        raise OSError(number, os.strerror(number))

    with pytest.raises(MachineError, match=os.strerror(number)) as raised:
        next(Cluster(cluster.client).map(fail, [Region(range(1), range(1))]))
    assert raised.value.exit_code == 3


def test_workers_keep_the_table_while_the_reader_stalls(cluster):
    def copies():
        held = cluster.client.who_has()
        return [len(workers) for key, workers in held.items() if key.startswith("_OnWorker")]

    wait_until(lambda: not copies())
    regions = [Region(range(row, row + 1), range(1)) for row in range(30)]
    results = Cluster(cluster.client).map(lambda region: [region.rows.start], regions)
    assert next(results)[1] == [0]
    wait_until(lambda: not any(cluster.client.processing().values()))
    cluster.client.amm.run_once()  # Dask's round of dropping spare copies, due every two seconds
    assert copies() == [2]
    assert [result for _, (result,) in results] == list(range(1, 30))
    wait_until(lambda: not copies())


def refusal(dissim, address, exit_code=3):
    said = dissim.on(
        mixed(5),
        MIXED_SCHEMA,
        "compute",
        "-o",
        "m.zarr",
        "--scheduler",
        address,
        exit_code=exit_code,
    ).stderr
    assert not list(dissim.folder.glob("m.zarr*"))
    return said


def test_an_unreachable_scheduler(dissim, monkeypatch):
    monkeypatch.setattr("dissim_cli.engine.dask_executor._CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert "cannot reach a scheduler" in refusal(
            dissim, f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        )
    assert "needs an address" in refusal(dissim, "", exit_code=2)


def test_dasks_own_configuration_holds(dissim, cluster):
    import dask.config

    with dask.config.set({"distributed.comm.require-encryption": True}):
        assert "encryption required" in refusal(dissim, cluster.address)


@pytest.mark.parametrize(
    ("source", "words"),
    [("raise ImportError", "has no dissim"), ("__version__ = '0.0'", "has dissim 0.0")],
)
def test_a_worker_with_no_dissim_or_another(dissim, cluster, tmp_path_factory, source, words):
    shadow = tmp_path_factory.mktemp("shadow")
    (shadow / "dissim_cli.py").write_text(source)
    cluster.add_workers(1, {"PYTHONPATH": str(shadow)})
    try:
        assert words in refusal(dissim, cluster.address)
    finally:
        cluster.kill_worker()


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs /proc")
def test_a_folder_that_the_workers_do_not_share(dissim, cluster, monkeypatch):
    # This path leads to another folder in each process, as a local disk does on each machine.
    monkeypatch.setattr(Path, "resolve", lambda path: Path("/proc/self/cwd") / path)
    assert "do not share this folder" in refusal(dissim, cluster.address)
