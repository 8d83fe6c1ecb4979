"""Blocks whose term needs more than a few numbers of each row."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from dissim_cli.blocks.terms import TermRules
from dissim_cli.compiled.tiles import Window
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare

_TEXTS = st.text("ab c", max_size=12)
_ITEMS = st.lists(st.sampled_from("abcdef"), max_size=6).map(",".join)
KINDS = {
    **{
        way: ({"type": "text", "compare": way}, _TEXTS)
        for way in ("edit", "jaro_winkler", "words", "trigrams")
    },
    "set": ({"type": "set", "absent": ""}, _ITEMS),
    "multiset": ({"type": "multiset"}, _ITEMS),
    "bits": ({"type": "bits"}, st.integers(0, 2**70 - 1).map("{:070b}".format) | st.just("")),
}


@pytest.mark.parametrize("kind", KINDS)
@given(st.data())
def test_bounds_hold_and_listed_pairs_equal_the_tile(kind, data):
    entry, cell = KINDS[kind]
    mine, theirs = (
        pd.DataFrame({"v": data.draw(st.lists(cell, min_size=1, max_size=6))}) for _ in range(2)
    )
    job = prepare(Inputs(mine, {"missing": [], "columns": {"v": entry}}, theirs), Notes())
    (left,), (right,), shape = job.left.blocks, job.right.blocks, job.matrix.shape

    tile = left.pair_values(right)(Window(0, 0, *shape))[: shape[0], : shape[1]]
    rows, columns = np.indices(shape).reshape(2, -1)
    assert_array_equal(left.listed_pair_values(right, rows, columns), tile.ravel())

    (x,), (y,) = (block.lower_bounds(TermRules(skips_absence=True)) for block in (left, right))
    bounds = x.weight * np.minimum(abs(x.values.T - y.values) / x.spreads, 1)
    assert not (bounds > job.matrix.to_array() + 1e-15).any()


@pytest.mark.parametrize(("separator", "marker"), [(",", "none"), ("/", "N/A"), (" ", "not given")])
def test_a_marker_may_hold_the_separator_of_a_set(separator, marker):
    frame = pd.DataFrame({"v": [f"a{separator}b", "a", marker]})
    schema = {"missing": [marker], "columns": {"v": {"type": "set", "separator": separator}}}
    assert_array_equal(
        prepare(Inputs(frame, schema), Notes()).matrix.to_array()[0], [0, 0.5, np.nan]
    )
