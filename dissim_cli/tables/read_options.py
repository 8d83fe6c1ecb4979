"""What a schema tells the readers: the `csv` block, and the names to look for in a header."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import field
from fnmatch import translate
from functools import cached_property, lru_cache
from typing import Annotated, Literal

from pydantic import Field, field_validator

from dissim_cli.frozen import frozen
from dissim_cli.options import Options
from dissim_cli.text import fold

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


class CsvOptions(Options):
    """Settles what the reader would otherwise work out from the file."""

    delimiter: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool = True
    skip_rows: Annotated[int, Field(ge=0, le=10**9)] | None = None
    skip_after_header: Annotated[int, Field(ge=0, le=10**9)] | None = None
    footer_rows: Annotated[int, Field(ge=0, le=10**9)] | None = None
    blank_rows: Literal["keep", "skip"] | None = None
    sheet: str | None = None

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str) -> str:
        delimiter = _DELIMITER_NAMES.get(delimiter, delimiter)
        if len(delimiter) != 1 or delimiter in '"\r\n\0':
            raise ValueError('expected one character in quotes, such as ";", or tab or space')
        return delimiter

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
            codecs.lookup(encoding)
        except (LookupError, ValueError):
            raise ValueError("expected an encoding such as utf-8, utf-16 or cp1252") from None
        return encoding


@frozen
class ReadOptions:
    """`names` are the schema's columns in order, patterns among them."""

    names: Sequence[str] = ()
    csv: CsvOptions = field(default_factory=CsvOptions)
    id: str | None = None

    @property
    def findable(self) -> int:
        return sum(map(len, self._sought))

    def found_in(self, cells: Sequence[str]) -> int:
        """How many of the names stand in a row. A bare `*` fits any row, so it counts for none."""
        if not self.findable:
            return 0
        names, patterns = self._sought
        folded = set(map(fold, set(cells)))
        fitting = (name in folded or any(map(pattern(name).match, folded)) for name in patterns)
        return sum(map(folded.__contains__, names)) + sum(fitting)

    @cached_property
    def _sought(self) -> tuple[list[str], list[str]]:
        """The plain names and the patterns, folded."""
        names = [fold(name) for name in self.names if name.strip("*?")]
        return [n for n in names if not is_pattern(n)], [n for n in names if is_pattern(n)]


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def precedence(name: str) -> int:
    """The pattern that spells out the most sorts first, so that "*" takes only what is left."""
    return name.count("*") + name.count("?") - len(name)


@lru_cache(maxsize=1024)
def pattern(name: str) -> re.Pattern[str]:
    """Matches folded names. Only `*` and `?` are special, as brackets are common in headers."""
    return re.compile(translate(fold(name).replace("[", "[[]")))
