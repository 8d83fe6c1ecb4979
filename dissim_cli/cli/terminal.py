"""Tables, bars and colours for a terminal, and the same content as plain lines for a pipe."""

import math
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from dissim_cli.text import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_BLOCKS = " ▁▂▃▄▅▆▇█"
ACCENT = "cyan"


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    # Nothing in users' text is markup.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def progress_bar(label: str, total: int) -> "Progress":
    from rich import progress

    bar = progress.Progress(
        progress.TextColumn(label),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(label, total=total)
    bar.start()
    return bar


def bars(counts: Sequence[int], height: int = 1) -> list[str]:
    """A histogram as lines of block characters, from the top. Any count above 0 shows."""
    eighths = [math.ceil(8 * height * count / max(*counts, 1)) for count in counts]
    return [
        "".join(_BLOCKS[min(max(level - 8 * line, 0), 8)] for level in eighths)
        for line in reversed(range(height))
    ]


def line(*parts: str | tuple[str, str]) -> None:
    """Print texts on one line, each with an optional style."""
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    if not is_terminal(sys.stdout):
        print("".join(printable(text) for text, _ in styled).rstrip())
        return
    from rich.text import Text

    console().print(Text.assemble(*((printable(text), style) for text, style in styled)))


def wrote(*paths: Path | None, detail: str = "") -> None:
    for path in filter(None, paths):
        line(("wrote ", "green"), str(path), (f" ({detail})" if detail else "", "dim"))


@dataclass
class Sheet:
    """A table. A header that starts with ">" is set to the right, and with "<" to the left."""

    headers: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    styles: Sequence[str] = ("bold",)
    """Of the first columns."""

    def show(self) -> None:
        rows = [[printable(cell) for cell in row] for row in self.rows]
        names = [printable(header[header.startswith(("<", ">")) :]) for header in self.headers]
        rights = [header.startswith(">") for header in self.headers]
        if not is_terminal(sys.stdout):
            rows = [names, *rows] if any(names) else rows
            widths = [min(max(map(len, column)), 40) for column in zip(*rows, strict=True)]
            for row in rows:
                cells = zip(row, widths, rights, strict=True)
                print(
                    "  ".join(c.rjust(w) if right else c.ljust(w) for c, w, right in cells).rstrip()
                )
            return
        from rich.table import Table
        from rich.text import Text

        table = Table(box=None, header_style="dim", pad_edge=False, show_header=any(names))
        for at, (name, right) in enumerate(zip(names, rights, strict=True)):
            style = self.styles[at] if at < len(self.styles) else ""
            table.add_column(
                Text(name), justify="right" if right else "left", style=style, overflow="fold"
            )
        for row in rows:
            table.add_row(*map(Text, row))
        console().print(table)


def print_json(document: object) -> None:
    from dissim_cli.output.documents import to_json

    sys.stdout.buffer.write(to_json(document))
