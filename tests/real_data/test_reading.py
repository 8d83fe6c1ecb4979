import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

from dissim_cli import InputError, matrix, neighbors
from dissim_cli.tables.opening import open_table
from dissim_cli.tables.read_options import ReadOptions


def test_csv_spectrum(data):
    files = sorted((data / "csv-spectrum").glob("*.csv"))
    assert len(files) == 11
    for file in files:
        expected = json.loads(file.with_suffix(".json").read_bytes())
        table = open_table(file, ReadOptions(list(expected[0])))
        columns = table.columns(range(len(table.headers)))
        assert [
            {c.header: c.text_at(row) for c in columns} for row in range(table.rows)
        ] == expected, file.name


def test_every_parquet_column_is_read_or_refused_by_name_and_type(data):
    files = sorted((data / "parquet").glob("*.parquet"))
    assert len(files) == 14
    for file in files:
        for column in pq.read_schema(file):
            kind = "nominal"
            if pa.types.is_list(column.type):
                kind = "set"
            elif pa.types.is_timestamp(column.type):
                kind = "datetime"
            elif any(
                test(column.type)
                for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
            ):
                kind = "numeric"
            schema = {"missing": [], "columns": {column.name: kind}}
            if pa.types.is_struct(column.type):
                with pytest.raises(InputError, match=f'column "{column.name}".*struct<'):
                    neighbors(file, schema, k=1)
            else:
                found = neighbors(file, schema, k=1)
                assert found["dissimilarity"].between(0, 1).all(), (file.name, column.name)


def test_a_parquet_file_and_its_csv_agree(data):
    stem = data / "parquet" / "delta_encoding_optional_column"
    schema = {
        "missing": [],
        "columns": {"*_sk": "numeric", "*birth_year": "numeric", "*name": "nominal"},
    }
    assert_array_equal(
        matrix(f"{stem}.parquet", schema).values, matrix(f"{stem}_expect.csv", schema).values
    )


def test_every_table_works_from_its_draft(dissim, data):
    folders = [schema.parent for schema in data.glob("*/schema.yaml")]
    tables = [
        file
        for folder in folders
        for file in folder.iterdir()
        if file.suffix in (".csv", ".dat", ".data")
    ]
    assert len(tables) == 9
    for table in [*tables, *(data / "parquet").glob("alltypes*.parquet")]:
        dissim("init", table, "-o", "schema.yaml", "--force")
        pairs = [table]
        if len(lines := table.read_bytes().splitlines(keepends=True)) > 20_000:
            pairs = [dissim.write("top.csv", b"".join(lines[:500])), "--against", table]
        dissim("compute", *pairs, "-s", "schema.yaml", "--summary", "summary.json")
        assert 0 < dissim.json("summary.json")["pairs"]["mean"] <= 1
