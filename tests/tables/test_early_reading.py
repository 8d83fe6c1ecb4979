import hashlib
import os

from dissim_cli.tables.early_reading import reading_early, take
from dissim_cli.tables.opening import open_table
from dissim_cli.tables.read_options import ReadOptions


def test_an_early_reading_serves_once(tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(b"a,b\n1,2\n")
    with reading_early(path):
        table = open_table(path, ReadOptions())
        assert take(path) is None
    assert table.rows == 1
    assert table.source.sha256 == hashlib.sha256(b"a,b\n1,2\n").hexdigest()


def test_an_unused_early_reading_is_forgotten(tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(b"a,b\n1,2\n")
    with reading_early(path):
        pass
    assert take(path) is None


def test_only_ordinary_files_are_read_early(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe", tmp_path / "absent", tmp_path / ("x" * 5000)):
        with reading_early(path):
            assert take(path) is None
