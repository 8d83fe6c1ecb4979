"""What calamine does not show of a workbook, read from its XML."""

import posixpath
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from string import digits
from xml.etree import ElementTree

Place = tuple[int, int]
"""A row and a column, counted from 0."""

_EXACT_DIGITS = 15


@dataclass
class SheetSurvey:
    cells: int = 0
    """How many hold a value."""
    height: int = 0
    width: int = 0
    uncalculated: list[Place] = field(default_factory=list)
    stored: dict[Place, str] = field(default_factory=dict)
    """Numbers that calamine may spoil: long whole ones, and negative ones that may be dates."""


class WorkbookXml:
    """Tags are matched in any namespace, since the Strict format has its own."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        path = next(to for kind, to in self._links("").values() if kind == "officeDocument")
        book, links = self._parse(path), self._links(path)
        self._sheet_paths = {
            sheet.attrib["name"]: links[value][1]
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        self._awaits_calculation = _is_set(book, "calcPr", "fullCalcOnLoad")
        is_1904 = _is_set(book, "workbookPr", "date1904")
        self.epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)

    def survey(self, title: str) -> SheetSurvey:
        found, row, results = SheetSurvey(), -1, dict[Place, str | None]()
        with self._archive.open(self._names[self._sheet_paths[title].lower()]) as file:
            for _, element in ElementTree.iterparse(file):
                if element.tag.endswith("}row") or element.tag == "row":
                    row = int(element.get("r", row + 2)) - 1
                    _survey_row(element, row, found, results)
                    element.clear()
        # XlsxWriter stores 0 for every formula, and asks the spreadsheet to calculate them.
        are_stand_ins = self._awaits_calculation and set(results.values()) <= {"0", "", None}
        found.uncalculated = [at for at, text in results.items() if are_stand_ins or text is None]
        return found

    def _parse(self, path: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(self._names[path.lower()]))

    def _links(self, path: str) -> dict[str, tuple[str, str]]:
        """By ID, the kind and the path of each part that a part refers to."""
        folder, name = posixpath.split(path)
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in self._parse(posixpath.join(folder, "_rels", f"{name}.rels"))
        }


def cell_name(place: Place) -> str:
    letters, column = "", place[1] + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"


def _survey_row(
    cells: ElementTree.Element, row: int, found: SheetSurvey, results: dict[Place, str | None]
) -> None:
    """Adds each formula's stored result to `results`: None if it has none."""
    namespace = cells.tag.removesuffix("row")
    value_tag, formula_tag, column = f"{namespace}v", f"{namespace}f", -1
    for cell in cells:
        if name := cell.get("r"):
            letters = name.rstrip(digits)
            row, column = int(name[len(letters) :]) - 1, _column_of(letters)
        else:
            column += 1
        if not len(cell):
            continue
        found.cells += 1
        found.height, found.width = max(found.height, row + 1), max(found.width, column + 1)
        value, kind = cell.findtext(value_tag), cell.get("t", "n")
        if cell.find(formula_tag) is not None and kind != "inlineStr":
            results[row, column] = value if value or kind == "str" else None
        if value and kind == "n":
            is_long = len(value) > _EXACT_DIGITS and value.lstrip("-").isdigit()
            if is_long or (value[0] == "-" and cell.get("s", "0") != "0"):
                found.stored[row, column] = value


@cache
def _column_of(letters: str) -> int:
    if not (letters.isalpha() and len(letters) <= 3):
        raise ValueError(f"no column is named {letters!r}")
    return sum((int(letter, 36) - 9) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _is_set(book: ElementTree.Element, tag: str, flag: str) -> bool:
    return any(element.get(flag) in ("1", "true") for element in book.iterfind(f"{{*}}{tag}"))
