"""What every picture shares: its style, and being saved the same way each time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dissim_cli.output.extensions import choose_format
from dissim_cli.output.staging import Staging
from dissim_cli.text import printable, shortened

# Distinct to readers with any common colour blindness, as far as ten colours can be.
COLOURS = (
    "#2a6fbb", "#e08a1e", "#1b9e77", "#c94277", "#7461b8",
    "#5bb3d9", "#8c6239", "#b5b51c", "#444444", "#e9a3c9",
)  # fmt: skip
FAINT = "#555555"
_NO_DATES: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE: Any = {
    "text.parse_math": False,  # users' text is not TeX
    "text.usetex": False,
    "svg.hashsalt": "dissim",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
}


def label(text: str, most: int = 28) -> str:
    return printable(shortened(text, most))


def set_heading(axes: Any, title: str, caption: str) -> None:
    axes.set_title(label(title, 70), loc="left", weight="bold", fontsize=11, pad=19)
    axes.annotate(caption, (0, 1), (0, 6), "axes fraction", "offset points", color=FAINT)


class Picture:
    """Opened before the work starts, so that a bad path is refused at once."""

    def __init__(self, staging: Staging, path: Path) -> None:
        self._format = choose_format(path, None, list(_NO_DATES), has_option=False)
        self._file = staging.open(path)

    @contextmanager
    def drawing(self, width: float, height: float) -> Iterator[Any]:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        with rc_context(_STYLE), warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about glyphs that the font lacks
            figure = Figure((width, height), dpi=150, layout="constrained")
            yield figure
            figure.savefig(self._file, format=self._format, metadata=_NO_DATES[self._format])
