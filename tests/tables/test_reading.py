import csv
import datetime as dt
import gzip
import io
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from dissim_cli import InputError, matrix
from dissim_cli.tables.opening import open_table
from dissim_cli.tables.read_options import ReadOptions
from tests.random_tables import BASIC, random_table, seeds

X_AND_C = {"columns": {"x": "numeric", "c": "nominal"}}
EXPECTED = [0.25, 1, 0.75]


def read(dissim, contents, schema, name="data.csv"):
    return matrix(dissim.write(name, contents), schema, layout="condensed")


labels = st.text(st.sampled_from("ab é€ñ,;|\t\"'\n"), max_size=6).map(str.strip)


@settings(max_examples=250)
@given(
    rows=st.lists(st.lists(labels, min_size=3, max_size=3).filter(any), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from(["", "A survey, of sorts; 2024{0}{0}", "sep={1}{0}"]),
    trailing=st.booleans(),
)
def test_any_dialect_reads_back_equal(
    dissim, rows, delimiter, line_end, quoting, encoding, title, trailing
):
    def line(cells):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, quoting=quoting).writerow(cells)
        return text.getvalue()[:-2] + delimiter * trailing + line_end

    text = title.format(line_end, delimiter) + "".join(map(line, [["x", "y", "z"], *rows]))
    table = open_table(
        dissim.write("data.csv", text.encode(encoding)), ReadOptions(["x", "y", "z"])
    )
    assert table.headers == ["x", "y", "z"]
    found = [column.texts().to_pylist() for column in table.columns([0, 1, 2])]
    assert [list(row) for row in zip(*found, strict=True)] == rows


@settings(max_examples=25)
@given(seeds)
def test_every_container_gives_the_same_matrix(dissim, seed):
    frame, schema, _ = random_table(seed, (*BASIC, "datetime", "set", "geo"))
    frame = frame.map(
        lambda cell: round(cell, 4) if isinstance(cell, float) else cell
    )  # as a workbook holds
    frame.insert(0, "name", [f"row {at}" for at in range(len(frame))])
    schema["id"] = "name"
    expected = matrix(frame, schema).values
    frame.to_csv("a.csv", index=False)
    frame.to_csv("b.csv.gz", index=False, sep=";", decimal=",")
    frame.to_parquet("c.parquet")
    frame.to_excel("d.xlsx", index=False)
    dissim.write(
        "e.tsv.zst", pa.compress(frame.to_csv(index=False, sep="\t").encode(), "zstd", asbytes=True)
    )
    for source in ("a.csv", "c.parquet", "d.xlsx", "e.tsv.zst", pa.table(frame)):
        assert_array_equal(matrix(source, schema).values, expected)
    assert_array_equal(matrix("b.csv.gz", schema | {"csv": {"decimal": ","}}).values, expected)


@pytest.mark.parametrize(
    "text",
    [
        'x , c\n 0 , "p" \n5, "p"\n10 ,q\n',
        "x c\n0   p\n 5 p\n10 q \n",
        '"x" "c"\n"a" 0 "p"\n"b" 5 "p"\n"c" 10 "q"\n',
        "x,c\n\n0,p\n\n5,p\n,\n10,q\n\n\n",
        ",,\nTitle,,\n,x,c\n,0,p\n,5,p\n,10,q\n",
        "# exported today\n# by hand\nc,x\np,0\np,5\nq,10",
        "x;c\n1.000,5;p\n1.005,5;p\n1.010,5;q\n",
        'x,c\n"1,000.5",p\n"1,005.5",p\n"1,010.5",q\n',
        "x;c\n1 000,5;p\n1\u00a0005,5;p\n1'010,5;q\n",
        "x,c\n\u22125,p\n+0,p\n5e0,q\n",
        "x,c\n1.125,p\n1.250,p\n1.375,q\n",
        "x,c\n0,±\n5,±\n10,✓\n",
    ],
)
def test_files_as_people_save_them(dissim, text):
    assert_allclose(read(dissim, text, X_AND_C).values, EXPECTED)


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n0,0\n5,0\n10,1\n",
        "Counts\na,b\n0,0\n5,0\n10,1\n",
        "Site 4, spring\n\na,b\n0,0\n5,0\n10,1\n",
        "a;b\n0,5;0,5\n1,5;0,5\n2,5;1,5\n",
        "a,b\nr1,0,0\nr2,5,0\nr3,10,1\n",
        "Counts,\n\n2023,2024\n0,0\n5,0\n10,1\n",
    ],
)
def test_the_header_is_found_under_a_bare_pattern(dissim, text):
    assert_allclose(read(dissim, text, {"columns": {"*": "numeric"}}).values, EXPECTED)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-01", "2024/03/06", "2024-03-21T00:00:00Z"],
        ["1.3.24", "6.3.2024", "21.03.2024 00:00"],
        ["3/1/2024 12:00 AM", "3/6/2024", "3/21/2024 1:00:00+01:00"],
        ["1 Mar 2024", "March 6, 2024", "21-MAR-24"],
        [20240301, 20240306, 20240321],
        [dt.date(2024, 3, 1), dt.date(2024, 3, 6), dt.date(2024, 3, 21)],
    ],
)
def test_dates(cells):
    found = matrix(pd.DataFrame({"d": cells}), {"columns": {"d": "datetime"}}, layout="condensed")
    assert_allclose(found.values, [0.25, 1, 0.75])


@pytest.mark.parametrize(
    ("text", "columns", "words"),
    [
        ('x,c\n0,"p\n5,p\n10,q\n', None, "line 2: a quote .* is never closed"),
        ('x,c\n0,"p\n5,"p"\n10,q\n', None, "line 2: a quote .* is never closed"),
        ('x,c\n0,p\n5,"p', None, "line 3: a quote .* is never closed"),
        ('x,c\n0,"a\nb"\n\nfive,p\n', None, 'line 5, column "x": "five" is not a number'),
        ("x,c\n", None, "no rows"),
        ("", None, "no rows"),
        ("x,c,x\n1,p,2\n", None, 'line 1: the header "x" is repeated'),
        ("x,c\n1,p\nx,c\n2,q\n", {"*": "nominal"}, "line 3: this row repeats the header"),
        (
            "x,colour\n1,p\n",
            {"x": "numeric", "color": "nominal"},
            'no column "color".*Did you mean "colour"',
        ),
        ("x;c\n1,5;p\n2.5;p\n", None, "decimal mark"),
        ("x;c\n1.250;p\n900;p\n", None, 'line 2, column "x": "1.250" is ambiguous'),
        ("x\n0,5\n1,5\n", {"x": "numeric"}, "holds a comma"),
        ("x\n13/01/2024\n01/13/2024\n", {"x": "datetime"}, "another order"),
        ("x,c\n1,oak\n2,\uff4fak\n", None, "letter width"),
        ("x\n24/01/15\n24/02/20\n", {"x": "datetime"}, "the day or the year"),
        ("x\n15.01.68\n15.01.69\n", {"x": "datetime"}, "century"),
        ("x\n2024-01-01\nsoon\n", {"x": "datetime"}, 'line 3, column "x": "soon" is not a date'),
        (
            "x\n5\n11\n",
            {"x": {"type": "numeric", "range": [0, 10]}},
            r'line 3.*"11" is outside.*\[0, 10\]',
        ),
        ("x\nlow\nhigh\n", {"x": "ordinal"}, "needs its levels"),
        ("x\nM\nF\n", {"x": "asymmetric_binary"}, "which of .* means presence"),
        ("x\n1\n", {"x": "numeric", "gene_*": "numeric"}, 'no column fits "gene_'),
        ("x,c\n1,p\0\n", None, "not text"),
        (gzip.compress(b"x,c\n1,p\n" * 99)[:-9], None, "not a whole, readable gzip"),
        (b"PK\x03\x04 torn", None, "not a whole, readable xlsx"),
        (b"PAR1\x15 torn", None, "not a whole, readable Parquet"),
    ],
)
def test_refusals(dissim, text, columns, words):
    with pytest.raises(InputError, match=words):
        read(dissim, text, {"columns": columns} if columns else X_AND_C)


def test_one_run_names_every_bad_column_and_its_fixes_mend_them(dissim):
    data = "x,size,colour,country,smoker\n1,S,Red,NA,yes\nn.a.,huge,red,ZA,no\n2,M,blue,ZA,maybe\n3,M,blue,ZA,no\n"
    schema = (
        "columns:\n  x: {type: numeric, weight: 2}\n  size: {type: ordinal, levels: [S, M]}\n  "
        "colour: nominal\n  country: nominal\n  smoker: symmetric_binary\n"
    )
    said = dissim.on(data, schema, "describe", exit_code=2).stderr
    assert said.count("error: data.csv, line ") == 5
    fixes = [line.replace("fix: ", "") for line in said.splitlines() if line.startswith("  fix: ")]
    assert fixes[0] == "  x: {type: numeric, weight: 2, missing: [n.a.]}"
    dissim.on(data, "\n".join(["columns:", *fixes]), "describe")


def test_labels_match_across_formats(dissim):
    pq.write_table(
        pa.table(
            {"code": [3.0, 40.0], "ok": [True, False], "x": [Decimal("0.10"), Decimal("0.30")]}
        ),
        "ref.parquet",
    )
    schema = {"columns": {"code": "nominal", "ok": "symmetric_binary", "x": "numeric"}}
    found = matrix(
        dissim.write("data.csv", "code,ok,x\n3,Yes,0.1\n"), schema, against="ref.parquet"
    )
    assert found.values.tolist() == [[0, 1]]


def test_a_parquet_folder_keeps_its_partitions_and_every_parts_columns(dissim):
    for part, table in (("c=p", {"x": [0, 5]}), ("c=q", {"x": [10], "late": [1]})):
        (dissim.folder / "parts" / part).mkdir(parents=True)
        pq.write_table(pa.table(table), f"parts/{part}/0.parquet")
    found = matrix("parts", X_AND_C, layout="condensed")
    assert_allclose(found.values, EXPECTED)
    assert '"late"' in found.notes[0]


def test_a_nested_column_is_refused_by_name_and_type():
    table = pa.table({"x": [1, 2], "c": [{"a": 1}, {"a": 2}]})
    with pytest.raises(InputError, match=r'column "c".*struct<a: int64>'):
        matrix(table, X_AND_C)
    assert matrix(table, {"columns": {"x": "numeric", "c": "ignore"}}).values[0, 1] == 1


def test_a_workbooks_sheet_is_found_by_its_header(dissim):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for row in (["Survey"], [], ["x", "c"], [0, "p"], [5, "p"], [10, "q"], ["#N/A", "q"]):
        (book["Data"] if "Data" in book else book.create_sheet("Data")).append(row)
    book.save("book.xlsx")
    assert_allclose(matrix("book.xlsx", X_AND_C).values[0], [0, 0.25, 1, 1])
    book.copy_worksheet(book["Data"])
    book.save("book.xlsx")
    with pytest.raises(InputError, match="sheet: Data"):
        matrix("book.xlsx", X_AND_C)


def test_a_frames_index_is_its_id_and_never_data(dissim):
    frame = pd.DataFrame({"x": [0, 1, 4]}, index=pd.Index([7, 9, 8], name="plot"))
    frame.to_parquet("named.parquet")
    frame.rename_axis(None).to_parquet("unnamed.parquet")
    for source, ids in ((frame, [7, 9, 8]), ("named.parquet", "798"), ("unnamed.parquet", "123")):
        found = matrix(source, {"columns": {"*": "numeric"}}, layout="condensed")
        assert (found.ids, found.values.tolist()) == (list(ids), [0.25, 1, 0.75])


def test_pandas_own_types():
    frame = pd.DataFrame(
        {
            "x": pd.array([0, 5, 10, None], "Int64"),
            "c": pd.Categorical(["p", "p", "q", None], ["q", "unused", "p"]),
            "m": [1, "1", 1.0, "b"],
        }
    )
    found = matrix(frame, {"columns": {"x": "numeric", "c": "nominal", "m": "nominal"}})
    assert_allclose(found.values[0], [0, 0.5 / 3, 2 / 3, 1])


def test_standard_input_and_output(dissim):
    dissim.write("schema.yaml", X_AND_C)
    done = dissim.process(
        "compute",
        "-",
        "-s",
        "schema.yaml",
        "-o",
        "-",
        input=gzip.compress(b"x,c\n0,p\n5,p\n10,q\n"),
    )
    assert done.stdout == b",1,2,3\n1,0.0,0.25,1.0\n2,0.25,0.0,0.75\n3,1.0,0.75,0.0\n"
    assert dissim.files() == ["schema.yaml"]


@pytest.mark.parametrize(
    "text",
    [
        "x,y\r\r\nNA,\r\r\n1,2\r\r\n3,5\r\r\n",
        "x\ty\nr1\tNA\tNA\nr2\t1\t2\nr3\t3\t5\n",
        "x,y\n\nNA,NA\n1,2\n3,5\n",
    ],
)
def test_a_first_row_of_missing_cells_is_no_header(dissim, text):
    assert len(read(dissim, text, {"columns": {"*": "numeric"}}).ids) == 3


@pytest.mark.parametrize(
    "footer", ["Total,15\n", "```\n", "\nField survey\n", "Source: our own\n* rounded\n"]
)
def test_a_total_or_a_footnote_is_in_doubt_until_the_schema_says(dissim, footer):
    text, count = f"c,x\np,0\np,5\nq,10\n{footer}", footer.strip().count("\n") + 1
    with pytest.raises(InputError, match=f"footer_rows: {count}"):
        read(dissim, text, X_AND_C)
    assert_allclose(read(dissim, text, X_AND_C | {"csv": {"footer_rows": count}}).values, EXPECTED)
    assert len(read(dissim, text, X_AND_C | {"csv": {"footer_rows": 0}}).ids) == 3 + count
    assert f"footer_rows: {count}" in dissim("init", "data.csv").stdout


def test_counts_with_blanks_are_in_doubt_until_the_schema_says(dissim):
    text, zeros = "oak,ash,elm\n5,30,\n5,,40\n7,,1\n", {"type": "numeric", "absent": ""}
    with pytest.raises(InputError, match="a blank may mean 0"):
        read(dissim, text, {"measure": "bray_curtis", "columns": {"*": "numeric"}})
    schema = {"measure": "bray_curtis", "columns": {"*": zeros}}
    assert read(dissim, text, schema).values[0] == 70 / 80
    assert matrix("data.csv", schema, measure="jaccard", presence=True).values[
        0, 1
    ] == pytest.approx(2 / 3)
    assert (
        read(
            dissim, text, {"measure": "bray_curtis", "missing": [""], "columns": {"*": "numeric"}}
        ).values[0]
        == 0
    )
    assert dissim("init", "data.csv").stdout.count('{type: numeric, absent: ""}') == 3


def test_a_sheets_numbers_merged_cells_and_formulae(dissim):
    book = openpyxl.Workbook()
    for row in (["x", "c"], [1.125, "p", None, "a remark"], ["1,25"], [1.375, "q"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save("book.xlsx")
    for options in ({}, {"decimal": ","}):
        assert_allclose(
            matrix("book.xlsx", X_AND_C | {"csv": options}, layout="condensed").values, EXPECTED
        )
    book.active["A4"] = "=A2*2"
    book.save("book.xlsx")
    with pytest.raises(InputError, match="formula in A4"):
        matrix("book.xlsx", X_AND_C)


def test_a_batch_is_in_doubt_beside_a_reference_with_decimal_commas(dissim):
    reference = dissim.write("reference.tsv", "x\tc\n1.234,5\tp\n9,5\tq\n")
    with pytest.raises(InputError, match="ambiguous"):
        matrix(dissim.write("data.tsv", "x\tc\n1.234\tp\n"), X_AND_C, against=reference)


@pytest.mark.parametrize(
    ("cells", "kind", "text"),
    [
        (pd.array([0.1, 0.3], "float32"), "numeric", "0.1"),
        ([True, False], "nominal", "TRUE"),
        ([dt.time(23, 30), dt.time(11, 30)], {"type": "circular", "period": 24}, "23.5"),
        (["23:30", "11:30:00"], {"type": "circular", "period": 24}, "23.5"),
        ([dt.date(2020, 1, 1), dt.datetime(2020, 1, 1, 12)], "datetime", "2020-01-01"),
        ([frozenset("a"), ["b", 1]], "set", "a"),
        (pd.cut([1, 9], [0, 5, 10]), "nominal", "(0, 5]"),
    ],
)
def test_typed_cells_equal_their_text(cells, kind, text):
    found = matrix(
        pd.DataFrame({"G1": [text]}), {"columns": {"g*": kind}}, against=pd.DataFrame({"g1": cells})
    )
    assert found.values.tolist() == [[0, 1]]


def test_an_evenly_spaced_index_survives_parquet(dissim):
    pd.DataFrame({"x": [0, 1]}, index=pd.RangeIndex(5, 9, 2, name="plot")).to_parquet("a.parquet")
    assert matrix("a.parquet", {"id": "plot", "columns": {"x": "numeric"}}).ids == ["5", "7"]


fragments = st.lists(
    st.sampled_from(
        [
            b"x",
            b"c",
            b",",
            b";",
            b"\t",
            b" ",
            b"\n",
            b"\r",
            b'"',
            b"1",
            b".5",
            b"NA",
            b"sep=",
            b"\xff\xfe",
            b"\xe9",
        ]
    )
    | st.binary(max_size=3),
    max_size=40,
).map(b"".join)


@settings(max_examples=300)
@given(
    st.sampled_from([b"", b"x,c\n"]),
    fragments,
    st.sampled_from(
        [
            X_AND_C,
            {"columns": {"*": "nominal"}},
            {"columns": {"*": "set"}},
            {"columns": {"*": "datetime"}},
        ]
    ),
)
def test_random_bytes_give_a_result_or_a_clear_error(dissim, start, data, schema):
    dissim.on(start + data, schema, "compute", "-o", "out.npy", exit_code=(0, 2))
    dissim("init", "data.csv", exit_code=(0, 2))
