"""What is known about the files that each field's programs write. Add a format here, as data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Any

from dissim_cli.frozen import frozen

MOST_HEADER_ROWS = 3
"""The most rows that any format has below its header."""


@frozen
class KnownFormat:
    name: str
    """As it reads within a sentence."""
    first_headers: tuple[str, ...]
    """Regular expressions that the first headers match in turn, in any case."""
    last_header_rows: Mapping[int, str] = field(default_factory=dict)
    """By how far a row lies below the header: how it starts, if it is the last that is no data."""
    transpose: bool = False
    id_position: int | None = None
    annotations: tuple[str, ...] = ()
    """Regular expressions for the headers of columns that are no measurements."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Top-level keys of the schema that suits the format."""
    attribute: Mapping[str, Any] | None = None
    """The schema's entry for every other column, where they are all alike."""
    cells: str | None = None
    """A regular expression for those columns' cells, where the first headers prove too little."""
    other_headers: str | None = None
    """One for their headers, which tells the format from any other table of whole numbers."""

    def annotations_among(self, headers: Sequence[str]) -> list[str]:
        fits = re.compile("|".join(self.annotations), re.IGNORECASE).fullmatch
        return [header for header in headers if header and fits(header)]


KNOWN_FORMATS = (
    KnownFormat(
        "a BIOM export",
        first_headers=(r"#\s?(OTU|ASV|Feature)[ _]?ID",),
        transpose=True,
        annotations=("taxonomy", "Consensus ?Lineage"),
        settings={"measure": "bray_curtis"},
        attribute={"type": "numeric"},
    ),
    KnownFormat(
        "a mothur shared file",
        first_headers=("label", "Group", "num[a-z]+s"),
        id_position=1,
        annotations=("label", "num[a-z]+s"),
        settings={"measure": "bray_curtis"},
        attribute={"type": "numeric"},
    ),
    KnownFormat(
        "a featureCounts table",
        first_headers=("Geneid", "Chr", "Start", "End", "Strand", "Length"),
        transpose=True,
        annotations=("Chr", "Start", "End", "Strand", "Length"),
        attribute={"type": "numeric"},
    ),
    KnownFormat(
        "QIIME metadata",
        first_headers=("#Sample ?ID|sample-id",),
        last_header_rows={1: "#q2:", 2: "#q2:", 3: "#q2:"},
        id_position=0,
        annotations=("Barcode-?Sequence", "Linker-?Primer-?Sequence", "Description"),
    ),
    KnownFormat(
        "a Qualtrics export",
        first_headers=("StartDate", "EndDate"),
        # A workbook has the row of questions, and a CSV file has one of import IDs below that.
        last_header_rows={1: "Start Date$", 2: r"""\{["']ImportId["']"""},
        annotations=(
            "StartDate", "EndDate", "Status", "IPAddress", "Progress", r"Duration \(in seconds\)",
            "Finished", "RecordedDate", "Recipient(LastName|FirstName|Email)",
            "ExternalReference", "Location(Latitude|Longitude)", "DistributionChannel",
            "UserLanguage",
        ),
        settings={"id": "ResponseId"},
    ),
    KnownFormat(
        "a table of chewBBACA's allele profiles",
        first_headers=("FILE",),
        id_position=0,
        settings={
            "measure": "hamming",
            # Alleles count from 1. A masked table has 0 in place of these words.
            "missing": [
                "LNF", "PLOT3", "PLOT5", "LOTSC", "NIPH", "NIPHEM", "ALM", "ASM", "PAMA", "0",
            ],
        },
        attribute={"type": "nominal", "strip": "INF-"},  # INF-7 is allele 7, newly inferred
        cells=r"(INF-)?\*?\d+",
        other_headers=r".*\.fasta",
    ),
)  # fmt: skip


def format_of(headers: Sequence[str]) -> KnownFormat | None:
    """The format whose first headers these are. A common word such as FILE is only a hint."""
    for known in KNOWN_FORMATS:
        pairs = zip(known.first_headers, headers, strict=False)
        if len(headers) > len(known.first_headers) and all(
            re.fullmatch(expected, header.strip(), re.IGNORECASE) for expected, header in pairs
        ):
            return known
    return None


def extra_header_rows(first_cells: Sequence[str]) -> tuple[int, KnownFormat | None]:
    """How many rows below a header belong to it, given each one's first cell."""
    for count in range(min(len(first_cells), MOST_HEADER_ROWS), 0, -1):
        for known in KNOWN_FORMATS:
            start = known.last_header_rows.get(count)
            if start and re.match(start, first_cells[count - 1].strip()):
                return count, known
    return 0, None
