import datetime as dt
import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from dissim_cli import InputError, matrix
from tests.tables.test_text_files import cells_of, opened

SHEET = "xl/worksheets/sheet1.xml"


def workbook(rows, merged=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    if merged:
        book.active.merge_cells(merged)
    book.save(file)
    return file.getvalue()


def edited(data, edit, only=None):
    """`edit` takes and returns the XML of each part."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for part in old.namelist():
            text = old.read(part).decode()
            new.writestr(part, edit(text) if only in (None, part) else text)
    return file.getvalue()


def prefixed(text):
    if 'xmlns="http://schemas.openxmlformats.org/spreadsheetml' not in text:
        return text
    return re.sub(r"<(/?)(\w+)(?=[ />])", r"<\1x:\2", text).replace("xmlns=", "xmlns:x=")


def strict(text):
    for part in ("spreadsheetml/{}main", "officeDocument/{}relationships"):
        text = text.replace(
            f"schemas.openxmlformats.org/{part.format('2006/')}",
            f"purl.oclc.org/ooxml/{part.format('')}",
        )
    return text


def unnumbered(text):
    return re.sub(r'(<c|<row) r="\w+"', r"\1", text)


@pytest.mark.parametrize("edit", [prefixed, strict, unnumbered])
def test_other_spellings_of_the_xml(dissim, edit):
    data = edited(workbook([["x", "c"], [1, "p"], [2], [3, "a_x000D_b"]], merged="B2:B3"), edit)
    assert cells_of(opened(dissim, data)) == [["1", "p"], ["2", "p"], ["3", "a\rb"]]
    with pytest.raises(InputError, match="formula in B3 has never"):
        opened(dissim, edited(workbook([["x", "y"], [1, 2], [2, "=A3"]]), edit))


def written_by_xlsxwriter(results):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1, 2, 3])
        sheet.write(0, 1, "y")
        for row, result in enumerate(results, 1):
            if result is None:
                sheet.write(row, 1, 9)
            else:
                sheet.write_formula(row, 1, f"=A{row + 1}-1", None, result)
    return file.getvalue()


def test_formulae_that_were_never_calculated(dissim):
    as_openxlsx = edited(
        workbook([["x", "y"], [1, "=A2"]]),
        lambda text: re.sub('<c r="B2">.*?</c>', '<c r="B2" t="str"><f>A2</f></c>', text),
    )
    for data in (written_by_xlsxwriter([0, 0, 0]), as_openxlsx):
        with pytest.raises(InputError, match="formula in B2 has never been calculated"):
            opened(dissim, data)
    assert cells_of(opened(dissim, written_by_xlsxwriter([0, 1, 2])))[0] == ["1", "0"]
    assert opened(dissim, written_by_xlsxwriter([None, None, 0]), footer_rows=1).rows == 2


def test_cells_keep_their_values(dissim):
    row = [dt.date(1890, 1, 2), dt.timedelta(hours=30.5), dt.time(1, 2), -1.5, True, "#REF!", 77]
    data = edited(
        workbook([list("abcdefg"), row]),
        lambda text: text.replace(">77<", ">18446744073709551611<"),
    )
    assert cells_of(opened(dissim, data)) == [
        ["1890-01-02", "30:30:00", "01:02:00", "-1.5", "true", "#REF!", "18446744073709551611"]
    ]


def test_a_duration_is_a_number_of_seconds(dissim):
    data = workbook([["t"], *([dt.timedelta(hours=hours)] for hours in (1, 30))])
    schema = {"measure": "manhattan", "scale": "none", "columns": {"t": "numeric"}}
    assert matrix(dissim.write("book.xlsx", data), schema).values[0, 1] == 29 * 3600


def test_a_stray_cell_far_away_is_refused_before_it_fills_memory(dissim):
    data = edited(workbook([["x"], [1], [2]]), lambda text: text.replace('"A3"', '"XFD1048576"'))
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        opened(dissim, data)


def test_a_zip_of_a_csv_file_is_named(dissim):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", "x\n1\n")
    with pytest.raises(InputError, match=r'zip archive of "table\.csv"'):
        opened(dissim, file.getvalue())


BOOK = workbook([["x", "c"], [1.5, "p"], [2], [dt.date(1890, 1, 1), "q"]], merged="B2:B3")


@given(st.integers(0, 999), st.sampled_from(['"', "<", "0", "-9", "ZZZZ", "99999999999", ""]))
def test_damaged_xml_gives_a_table_or_a_clear_error(dissim, at, junk):
    def damage(text):
        start = text.index("<sheetData>") + at % (len(text) - text.index("<sheetData>"))
        return text[:start] + junk + text[start + 1 :]

    try:
        assert opened(dissim, edited(BOOK, damage, only=SHEET)).rows > 0
    except InputError as error:
        assert "data.csv" in str(error)
