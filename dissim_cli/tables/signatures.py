"""Telling a file's format by its first bytes, since standard input has no extension."""

import re

from dissim_cli.errors import refusal
from dissim_cli.text import printable

PARQUET, ZIP = b"PAR1\x15", b"PK\x03\x04"

_CODECS = {
    "gzip": rb"\x1f\x8b\x08",
    "zstd": rb"\x28\xb5\x2f|[\x50-\x5f]\x2a\x4d\x18",  # pzstd starts with a frame to skip
    "bz2": rb"BZh[1-9]1AY&SY",
}


def _with_pandas(reader: str) -> str:
    return f'pandas.{reader}(FILE).to_csv("data.csv", index=False)   (in Python)'


# Formats that dissim does not read: their first bytes, their name, and how to export a table.
_FOREIGN = (
    (
        rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*\n)*@relation\s",
        "an ARFF file",
        "java weka.core.converters.CSVSaver -i FILE -o data.csv   (or Save as CSV in Weka)",
        'write.csv(foreign::read.arff(FILE), "data.csv", row.names = FALSE)   (in R)',
    ),
    (
        rb"\$FL[23]@\(#\)",
        "an SPSS file",
        "export it as CSV, by File > Export in SPSS",
        _with_pandas("read_spss"),
    ),
    (
        rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
        "a Stata file",
        "export delimited data.csv   (in Stata)",
        _with_pandas("read_stata"),
    ),
    (
        rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
        "a SAS file",
        "export it as CSV, by PROC EXPORT",
        _with_pandas("read_sas"),
    ),
    (
        rb"\xd0\xcf\x11\xe0",
        "an .xls workbook, or one with a password",
        "save it as .xlsx or CSV, with no password",
    ),
    (
        rb"(?s)PK\x03\x04.{26}mimetypeapplication/vnd\.oasis",
        "an OpenDocument file",
        "save it as .xlsx or CSV",
    ),
    (
        rb"\x89HDF\r\n",
        "an HDF5 file, such as a BIOM table",
        "biom convert -i FILE -o table.tsv --to-tsv   (for a BIOM table)",
    ),
    (
        rb"(RD[AX][23]\n)?X\n\x00\x00\x00[\x02\x03]",
        "a file of R objects",
        'write.csv(table, "data.csv")   (in R)',
    ),
    (rb"ARROW1\x00", "a Feather file", _with_pandas("read_feather")),
    (rb"\xfd7zXZ\x00", "compressed by xz", "unpack it first, by xz -d"),
)


def codec_of(data: bytes) -> str | None:
    return next((codec for codec, start in _CODECS.items() if re.match(start, data)), None)


def refuse_foreign(data: bytes, name: str) -> None:
    top = data[: 2**16]
    for start, what, *fixes in _FOREIGN:
        if re.match(start, top):
            message = f"it is {what}, which dissim does not read."
            raise refusal(message, *fixes, where=printable(name))
