"""What it takes to add a type: one module, such as the classes here."""

import numpy as np
import pandas as pd
import pytest

import dissim_cli as dissim
from dissim_cli.attributes.base import Attribute
from dissim_cli.attributes.numbers import read_numbers
from dissim_cli.attributes.statistics import number_profiles
from dissim_cli.attributes.types import attribute_types
from dissim_cli.blocks.base import Block, row_keys
from dissim_cli.blocks.terms import ExtraTerm, capped
from dissim_cli.compiled.arithmetic import maximum, minimum
from dissim_cli.frozen import frozen

FRAME = pd.DataFrame({"size": [1, 2, 8, None], "kind": list("aabb")})
SCHEMA = {"columns": {"size": "ratio", "kind": "nominal"}}


def one_less_ratio(given, x, y, factor):
    return capped(1 - minimum(x[0], y[0]) / maximum(y[0], x[0]))


@frozen(kw_only=True, eq=False)
class Termless(Block):
    values: np.ndarray

    def identity(self):
        return row_keys(self.values)


class Ratios(Termless):
    def terms(self, rules):
        yield ExtraTerm(self.weight, one_less_ratio, list(self.values), 1.0)


class Silent(Termless):
    def terms(self, rules):
        yield from ()


def declare(monkeypatch, block):
    class Ratio(Attribute):
        name = "ratio"
        scale_type = None

        def parse(self, field):
            return read_numbers(field)

        def fit(self, cells, field, scaling):
            return None

        def encode(self, cells, field, scale):
            observed = ~np.isnan(cells)
            return block(names=field.names, weight=self.weight, observed=observed, values=cells)

        def profiles(self, cells):
            return number_profiles(cells)

    monkeypatch.setitem(attribute_types(), "ratio", Ratio)


def test_a_type_with_a_term_of_its_own_works_everywhere(monkeypatch):
    declare(monkeypatch, Ratios)
    result = dissim.compute(FRAME, SCHEMA, layout="condensed")
    assert result.values.tolist() == [1 / 4, 15 / 16, 1, 7 / 8, 1, 0]
    assert result.summary["columns"]["size"]["missing"] == 1
    assert dissim.explain(FRAME, 0, 2, SCHEMA)["columns"]["size"]["term"] == 7 / 8
    assert dissim.neighbors(FRAME[:3], SCHEMA, k=1)["neighbor"].tolist() == [1, 0, 1]


@pytest.mark.parametrize("block", [Termless, Silent])
def test_a_type_with_no_term_is_an_error(monkeypatch, block):
    declare(monkeypatch, block)
    with pytest.raises(TypeError, match="term"):
        dissim.matrix(FRAME, SCHEMA)
