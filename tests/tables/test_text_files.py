"""Splitting, decoding, and the rows that a text file cannot be trusted on."""

import bz2
import csv
import io
import lzma

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from dissim_cli import InputError, matrix
from dissim_cli.tables import splitting
from dissim_cli.tables.header import Record
from dissim_cli.tables.opening import open_table
from dissim_cli.tables.read_options import CsvOptions, ReadOptions
from dissim_cli.tables.text_stores import ColumnCells, FlatCells


def opened(dissim, contents, names=("*",), **options):
    return open_table(dissim.write("data.csv", contents), ReadOptions(names, CsvOptions(**options)))


def cells_of(table):
    columns = table.columns(range(len(table.headers)))
    return [[column.text_at(row) for column in columns] for row in range(table.rows)]


cells = st.text(st.sampled_from('ab é,"\n'), max_size=3)


@settings(max_examples=300)
@given(
    rows=st.lists(st.lists(cells, min_size=1, max_size=5), min_size=1, max_size=6),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    tall=st.sampled_from([1, 10]),
    at_once=st.sampled_from([3, 1000]),
)
def test_every_way_of_splitting_gives_the_rows_written(rows, line_end, quoting, tall, at_once):
    def line(row):
        text = io.StringIO()
        csv.writer(text, quoting=quoting).writerow(row)
        return text.getvalue()[:-2] + line_end

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "_TALL", tall)
        patch.setattr(splitting, "_BYTES_AT_ONCE", at_once)
        sample = [Record(1, rows[0])] * 4
        body = splitting.split_body("".join(map(line, rows)).encode(), "", ",", 1, sample)
    assert body.widths.tolist() == list(map(len, rows))
    for at, row in enumerate(rows):
        expected = [cell.strip() for cell in row]
        while expected and not expected[-1]:
            expected.pop()
        assert [cell.strip() for cell in body.record(at).cells] == expected


@pytest.mark.parametrize(("shape", "store"), [((3, 400), FlatCells), ((400, 3), ColumnCells)])
def test_columns_are_stacked_in_the_order_asked(dissim, shape, store):
    values = np.arange(1200).reshape(shape)
    table = opened(dissim, pd.DataFrame(values).add_prefix("c"))
    assert isinstance(table.cells, store)
    assert table.stacked([2, 0]).texts().to_pylist() == [str(v) for v in values.T[[2, 0]].ravel()]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,x,y,note\na,900,2,\nb,1,200,3,\nc,800,4,\n", "line 3: the row has 5 cells where"),
        ("id,x,y,\na,900,2,\nb,1,200,3,\nc,800,4,\n", "line 3: the row has 5 cells where"),
        ("a   b   c\n1   2   3\n4       6\n7   8   9\n", "line 3: .* spaces do not show"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "line 4: .* cut short"),
        ('a,b\n"1","x"\n5","cut', "line 3: a quote .* is never closed"),
    ],
)
def test_rows_that_may_be_misaligned_or_cut(dissim, text, words):
    with pytest.raises(InputError, match=words):
        opened(dissim, text)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n1,2,3,\n4,5,6\n7,8,9\n",
        "a,b,c\n1,2,3\n4,5,6\n7,8\n",
        "a,b,c\n1,2\n4,5,6\n7,8",
        "a b c\n1 2 3\n4 5\n7 8 9\n",
    ],
)
def test_harmless_ragged_rows_are_read(dissim, text):
    assert [row[:2] for row in cells_of(opened(dissim, text))] == [
        ["1", "2"],
        ["4", "5"],
        ["7", "8"],
    ]


@pytest.mark.parametrize(
    ("last", "count"),
    [
        ("All,,9,15", 1),
        (",Total,9,15", 1),
        ("Total,,9,5", 1),  # a sum and a mean
        ("Mean,,3,5", 1),
        ("Total,,,", 1),
        ("Total,,9,15\nSource: our own", 2),
        ("All,q,3,5", 0),
        ("All,q,9,1", 0),
        ("Total,q,7,2", 0),
    ],
)
def test_a_total_is_told_by_its_numbers(dissim, last, count):
    table = opened(dissim, f"n,c,a,b\nx,p,1,2\ny,p,3,4\nz,q,5,9\n{last}\n")
    assert table.source.doubtful_footer == count


def test_a_total_with_decimal_commas_and_a_firm_named_total(dissim):
    assert opened(dissim, "n;a\nx;1.000,5\ny;2,25\nTotal;1.002,75\n").source.doubtful_footer == 1
    assert opened(dissim, "firm,seat\nShell,London\nTotal,Paris\n").source.doubtful_footer == 0


@pytest.mark.parametrize(
    ("extra", "options"),
    [
        ("#q2:types,numeric\n", {}),
        ('Which colour?,"How\nmany?"\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n', {}),
        ("Start Date,How many?\n", {}),
        ("name,kg\n", {"skip_after_header": 1}),
        ("name,kg\n\n,\n", {"skip_after_header": 2}),
    ],
)
@pytest.mark.parametrize("names", [(), ("*",), ("c", "x")])
@pytest.mark.parametrize("title", ["", "A survey\n"])
def test_rows_below_the_header(dissim, extra, options, names, title):
    table = opened(dissim, f"{title}c,x\n{extra}p,0\nq,5\nq,7\n", names, **options)
    assert (table.headers, cells_of(table)) == (["c", "x"], [["p", "0"], ["q", "5"], ["q", "7"]])
    assert any("below its header" in remark for remark in table.source.remarks) != bool(options)


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        ("city,x\nZürich,1\n".encode() + "Zürich,2\n".encode("cp1252"), "ZÃ¼rich"),
        (b"city,x\n%b,1\n" % "Москва".encode("cp1251"), "Ìîñêâà"),
    ],
)
def test_garbled_text_stops_until_the_encoding_is_named(dissim, data, shown):
    with pytest.raises(InputError, match=f'(?s)line 2: "{shown}" is garbled.*encoding'):
        opened(dissim, data)
    assert cells_of(opened(dissim, data, encoding="cp1252"))[0][0] == shown


def test_western_text_is_not_taken_for_garbled(dissim):
    words = ["«\u00a0café\u00a0»", "AÇÃO", "jäääär", "óþægilegt", "€€€€", "„Größe“", "ÉTÉ"]
    table = opened(dissim, "".join(f"{word},1\n" for word in ["w", *words]).encode("cp1252"))
    assert [row[0] for row in cells_of(table)] == words
    assert "Windows-1252" in table.source.remarks[0]


def test_pzstd_and_bzip2(dissim):
    text = b"x\n0\n5\n20\n"
    frame = pa.compress(text, "zstd", asbytes=True)
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0" + len(frame).to_bytes(4, "little")
    for packed in (skippable + frame, bz2.compress(text)):
        found = matrix(dissim.write("data", packed), {"columns": {"x": "numeric"}})
        assert_allclose(found.values[0], [0, 0.25, 1])


def stata(version):
    file = io.BytesIO()
    pd.DataFrame({"x": [1]}).to_stata(file, version=version)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"% Iris\n\n@RELATION iris\n@attribute x real\n@data\n1\n", "ARFF"),
        (b"$FL2@(#) IBM SPSS STATISTICS\0", "SPSS"),
        (stata(114), "Stata"),
        (stata(118), "Stata"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls"),
        (b"\x89HDF\r\n\x1a\n", "BIOM"),
        (lzma.compress(b"x\n1\n"), "xz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named_with_a_way_out(dissim, data, words):
    with pytest.raises(InputError, match=f"{words}.*\n  fix: "):
        opened(dissim, data)


@pytest.mark.parametrize(
    "text",
    ['c,x\nA,"9,5"\nB,"10,0"\nC,"11,5"\n', "x\n9,5\n10,0\n11,5\n", "c;x\nA;9,5\nB;10\nC;11,5\n"],
)
def test_decimal_commas_beside_any_delimiter(dissim, text):
    schema = {"csv": {"decimal": ","}, "columns": {"x": "numeric"}}
    assert_allclose(matrix(dissim.write("data.csv", text), schema).values[0], [0, 0.25, 1])
