"""What every picture shares: its style, and being saved the same way each time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from dissim_cli.analysis.embedding import Embedding
from dissim_cli.arrays import Ints, count_codes
from dissim_cli.output.formats import choose_format
from dissim_cli.output.staging import Staging
from dissim_cli.text import printable

# Distinct to readers with any common colour blindness, as far as ten colours can be.
COLOURS = (
    "#2a6fbb", "#e08a1e", "#1b9e77", "#c94277", "#7461b8",
    "#5bb3d9", "#8c6239", "#b5b51c", "#444444", "#e9a3c9",
)  # fmt: skip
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
_MOST_NAMED_POINTS = 40


def label(text: str, most: int = 28) -> str:
    return printable(text if len(text) <= most else text[: most - 3] + "...")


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


def draw_map(
    picture: Picture,
    embedding: Embedding,
    ids: Any,
    title: str,
    groups: tuple[str, list[str], Ints] | None = None,
) -> None:
    """`groups` is a column's name, its labels, and each row's place among them or -1."""
    count = len(embedding.coordinates)
    x, y = np.pad(embedding.coordinates, ((0, 0), (0, 1))).T[:2]
    name, labels, codes = groups or ("", [""], np.zeros(count, np.int64))
    commonest = np.argsort(-count_codes(codes, len(labels)), kind="stable")
    shown = np.sort(commonest[: len(COLOURS)])
    series = [("other or missing", "#c4c4c4", ~np.isin(codes, shown))]
    series += [
        (labels[code], colour, codes == code) for code, colour in zip(shown, COLOURS, strict=False)
    ]
    with picture.drawing(7.5, 5.5) as figure:
        axes = figure.add_subplot(title=label(title, 80))
        axes.set_aspect("equal", adjustable="datalim")
        size, alpha = np.clip(9000 / count, 2, 36), 0.8 if count < 3000 else 0.45
        drawn = {
            axes.scatter(
                x[rows], y[rows], size, colour, alpha=alpha, linewidths=0, rasterized=count > 5000
            ): text
            for text, colour, rows in series
            if rows.any()
        }
        for row in range(count if count <= _MOST_NAMED_POINTS else 0):
            axes.annotate(label(ids[row]), (x[row], y[row]), (4, 4), textcoords="offset points")
        for at, share in enumerate(embedding.shares[:2]):
            axes.set(**{f"{'xy'[at]}label": f"dim_{at + 1} ({share:.0%})"})
        if groups:
            texts = [f" {label(text)}" for text in drawn.values()]  # a leading _ would hide one
            figure.legend(
                drawn,
                texts,
                title=label(name),
                loc="outside right upper",
                markerscale=6 / size**0.5,
            )
