from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dissim_cli import InputError, matrix
from dissim_cli.tables import arrow
from dissim_cli.tables.opening import open_table
from dissim_cli.tables.read_options import ReadOptions
from tests.tables.test_text_files import cells_of

X = {"columns": {"x": "numeric"}}


def read(source, **options):
    table = open_table(source, ReadOptions(**options))
    return table.headers, cells_of(table)


@pytest.mark.parametrize("name", ["plot", None])
def test_an_index_that_partitions_lose_is_an_error(dissim, name):
    frame = pd.DataFrame(
        {"x": [1, 2, 3, 4], "g": list("baba")}, index=pd.RangeIndex(1, 5, name=name)
    )
    frame.to_parquet("parts", partition_cols=["g"])
    with pytest.raises(InputError, match="the index is lost"):
        matrix("parts", X)
    assert read("parts", id="x")[1] == [["2", "a"], ["4", "a"], ["1", "b"], ["3", "b"]]
    frame.reset_index().to_parquet("mended", partition_cols=["g"])
    assert len(read("mended")[1]) == 4


def test_parts_are_in_natural_order_and_keep_their_own_ranges(dissim):
    (dissim.folder / "parts").mkdir()
    for at in range(12):
        part = pd.DataFrame({"x": [at]}, index=pd.RangeIndex(at + 50, at + 51, name="plot"))
        part.to_parquet(f"parts/part.{at}.parquet")
    dissim.write("parts/_SUCCESS", "")
    assert read("parts") == (["x", "plot"], [[str(at), str(at + 50)] for at in range(12)])


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        (pd.Index([0, 1, 0], name="__null_dask_index__"), ["1", "2", "3"]),
        (pd.Index(list("abc"), name="__null_dask_index__"), ["a", "b", "c"]),
        (pd.Index(list("aba"), name="site"), ["1", "2", "3"]),
        (pd.Index(list("aba")), ["1", "2", "3"]),
        (pd.period_range("2024-01", periods=3, freq="M"), ["2024-01", "2024-02", "2024-03"]),
        (pd.interval_range(0, 3, name="band"), ["(0, 1]", "(1, 2]", "(2, 3]"]),
    ],
)
def test_a_stored_index(dissim, index, ids):
    pd.DataFrame({"x": [0, 1, 4]}, index=index).to_parquet("a.parquet")
    found = matrix("a.parquet", X)
    assert (found.ids, found.values[0].tolist()) == (ids, [0, 0.25, 1])


def test_periods_are_read_by_a_process_that_has_not_imported_pandas(dissim):
    index = pd.period_range("2024-01", periods=2, freq="M")
    pd.DataFrame({"x": [0, 1]}, index=index).to_parquet("a.parquet")
    done = dissim.process("compute", "a.parquet", "-s", dissim.write("s.yaml", X), "-o", "-")
    assert done.stdout.startswith(b",2024-01,2024-02\n")


@pytest.mark.parametrize(
    ("log", "name"), [("_delta_log/0.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_a_table_with_a_log_is_refused_by_name(dissim, log, name):
    (dissim.folder / "table" / log).parent.mkdir(parents=True)
    dissim.write(f"table/{log}", "{}")
    pq.write_table(pa.table({"x": [1, 2]}), "table/part-0.parquet")
    with pytest.raises(InputError, match=f"{name} format"):
        matrix("table", X)


def test_decimals_are_written_out():
    cells = [Decimal(0), Decimal(1), Decimal("1e-10"), None]
    table = pa.table({"c": pa.array(cells, pa.decimal128(38, 10))})
    assert read(table)[1] == [["0"], ["1"], ["0.0000000001"], [""]]


def test_parts_whose_labels_together_outnumber_their_codes(dissim):
    (dissim.folder / "parts").mkdir()
    for part in "ab":
        labels = pd.Categorical([f"{part}{at}" for at in range(100)])
        pd.DataFrame({"c": labels}).to_parquet(f"parts/{part}.parquet")
    assert matrix("parts", {"columns": {"c": "nominal"}}, layout="condensed").values.min() == 1


def test_text_past_two_gigabytes_gets_wide_offsets(monkeypatch):
    monkeypatch.setattr(arrow, "NARROW_OFFSETS", 10)
    assert arrow.whole(pa.chunked_array([["abc"], ["def"]])).type == pa.large_string()
    lists = arrow.whole(pa.chunked_array([[["abc"]], [["def"]]]))
    assert lists.type == pa.large_list(pa.large_string())


@pytest.mark.parametrize("key", ["région", "_key", "a b"])
def test_partitions_of_each_writer(dissim, key):
    frame = pd.DataFrame({"x": [1, 2, 3], key: ["A/B", "Île", None]})
    frame.to_parquet("pandas", partition_cols=[key])
    categorical = pl.from_pandas(frame).with_columns(pl.col(key).cast(pl.Categorical))
    categorical.write_parquet("polars", partition_by=key)
    duckdb.from_df(frame.astype({key: object})).write_parquet("duckdb", partition_by=[key])
    for folder in ("pandas", "polars", "duckdb"):
        headers, rows = read(folder)
        assert (headers, sorted(rows)) == (["x", key], [["1", "A/B"], ["2", "Île"], ["3", ""]])


def test_polars_text():
    frame = pl.DataFrame({"c": ["p", None], "s": [["a", "b"], []]})
    frame = frame.with_columns(e=pl.col("c").cast(pl.Categorical))
    assert read(frame)[1] == [["p", "a, b", "p"], ["", "", ""]]
