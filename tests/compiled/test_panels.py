import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dissim_cli import threads
from dissim_cli.compiled.panels import to_panels


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("width", [8, 16])
@pytest.mark.parametrize("rows", [1, 8, 9, 16, 23, 100])
def test_each_cell_is_in_its_place_and_the_last_row_pads(monkeypatch, rows, width, order):
    monkeypatch.setattr(threads, "_LEAST_SHARED_CELLS", 20)
    monkeypatch.setattr(threads, "_thread_count", lambda: 4)
    cells = np.arange(5.0 * rows).reshape(5, rows)
    blocks = [np.array(cells[:3], order=order), np.array(cells[3:], np.int32, order=order)]
    by_row = to_panels(blocks, rows, width=width).swapaxes(1, 2).reshape(-1, 5)
    places = np.arange(-(-rows // 16) * 16)
    assert_array_equal(by_row, cells.T[np.minimum(places, rows - 1)])
