"""Runaway input is refused at once. Each case runs under a cap on memory and on time."""

import io
import os
import sys
import zipfile

import pyarrow as pa
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

SCHEMA = "columns: {x: nominal}"


def bomb(codec):
    return pa.compress(b"x\n" * 2**24, codec, asbytes=True) * 200


def workbook_bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**27 + 1))
    return file.getvalue()


def aliases():
    return "a0: &a0 [x, x]\n" + "".join(
        f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)
    )


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (1500 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize(
    ("data", "schema", "words"),
    [
        (
            lambda: "x,y\n1,2\n3," + "a" * 1_000_001,
            lambda: SCHEMA,
            "line 3: a cell is longer than 1,000,000",
        ),
        (lambda: "x" + "," * 5_000_000 + "\n1\n", lambda: SCHEMA, "more than 500,000 columns"),
        (lambda: "x" + ",y" * 50_000 + "\n1" * 50_000, lambda: SCHEMA, "short rows lack more than"),
        (lambda: bomb("gzip"), lambda: SCHEMA, "expands past"),
        (lambda: bomb("zstd"), lambda: SCHEMA, "expands past"),
        (workbook_bomb, lambda: SCHEMA, "expands past"),
        (lambda: "x\n1\n", lambda: "#" * 2**26, "the limit for a schema"),
        (lambda: "x\n1\n", lambda: "[" * 10**6, "nested deeper than 32"),
        (lambda: "x\n1\n", aliases, "aliases expanded"),
    ],
    ids=["cell", "columns", "padding", "gzip", "zstd", "xlsx", "schema", "nesting", "aliases"],
)
def test_refused_at_once(dissim, data, schema, words):
    files = dissim.write("data", data()), "-s", dissim.write("schema.yaml", schema())
    few_threads = os.environ | {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }
    done = dissim.process("describe", *files, exit_code=2, preexec_fn=cap, env=few_threads)
    assert words in done.stderr.decode()
