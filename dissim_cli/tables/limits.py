"""The most that a table may hold. Each limit is far above real use, and stops runaway input."""

from dissim_cli.errors import InputError, refusal
from dissim_cli.text import printable

CELL_CHARACTERS = 1_000_000
COLUMNS = 500_000
DECOMPRESSED_BYTES = 4 * 2**30
# Past the allowance, a compressed file may expand only so many times.
EXPANSION_ALLOWANCE_BYTES = 128 * 2**20
EXPANSION_RATIO = 200
# Short rows are padded to the header's width, and Parquet packs repeated cells into nothing.
PADDED_CELLS = 50_000_000
EMPTY_SHEET_CELLS = 20_000_000
PARQUET_CELLS = 2_000_000_000


def too_wide(where: str) -> InputError:
    return refusal(f"there are more than {COLUMNS:,} columns, the limit.", where=where)


def no_rows(name: str) -> InputError:
    return refusal("there are no rows of data.", where=printable(name))
