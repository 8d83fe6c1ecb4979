"""The files that go beside an output and are named after it: its summary and its IDs."""

from pathlib import Path

SUMMARY = ".summary.json"
IDS = ROW_IDS, REFERENCE_IDS = ".ids.csv", ".reference_ids.csv"
SUFFIXES = (SUMMARY, *IDS)


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def written_earlier(output: Path) -> list[Path]:
    """The side files that an earlier run left. A user's file may have such a name too."""
    summary = beside(output, SUMMARY)
    found = [summary] if b'"dissim_version":' in _start_of(summary) else []
    # A list of IDs bears no signature, so it counts only beside the rest of a run's files.
    if found or output.exists():
        lists = [beside(output, suffix) for suffix in IDS]
        found += [path for path in lists if _start_of(path).startswith(b"id\n")]
    return found


def _start_of(path: Path) -> bytes:
    """Nothing unless it is a readable, ordinary file, as dissim's own are."""
    try:
        if path.is_symlink() or not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(4096)
    except OSError:
        return b""
