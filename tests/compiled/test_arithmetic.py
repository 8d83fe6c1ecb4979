import math

import numpy as np
import pytest
from llvmlite import ir
from numpy.testing import assert_allclose, assert_array_equal

from dissim_cli.compiled import arithmetic
from dissim_cli.compiled.arcsine import asin_of_root
from dissim_cli.compiled.arithmetic import Value
from dissim_cli.compiled.kernel import Kernel, OutVector, Vector
from dissim_cli.compiled.patches import lanewise


def evaluate(formula, name, values):
    traced = lanewise(formula)

    def apply(values: Vector, out: OutVector):
        for at in range(len(values)):
            out[at] = traced(values[at])

    out = np.empty(len(values))
    Kernel(apply, name)(np.array(values, float), out)
    return out


def test_log():
    values = [*np.geomspace(1e-300, 1e300, 999), *np.linspace(0.5, 2, 999), 0, -1, math.inf]
    found = evaluate(arithmetic.log, "log", values)
    assert_allclose(found[:-3], np.log(values[:-3]), rtol=1e-15, atol=3e-16)
    assert_array_equal(found[-3:], [-math.inf, math.nan, math.inf])


def test_exp():
    values = [*np.linspace(-700, 700, 999), *np.linspace(-1, 1, 999), -800, 800]
    found = evaluate(arithmetic._exp, "exp", values)
    assert_allclose(found[:-2], np.exp(values[:-2]), rtol=1e-13)
    assert_array_equal(found[-2:], [0, math.inf])


def test_asin_of_root():
    squares = np.array([*np.linspace(0, 1, 2001), 1e-200, 1 - 1e-15])
    expected = np.arctan2(np.sqrt(squares), np.sqrt(1 - squares))
    assert_allclose(evaluate(asin_of_root, "asin of root", squares), expected, rtol=5e-16)


@pytest.mark.parametrize(
    "formula",
    [
        lambda x, y: max(x, y),
        lambda x, y: min(x, 1),
        lambda x, y: x if x > y else y,
        lambda x, y: x and y,
        lambda x, y: x == y,
        lambda x, y: x != 0,
    ],
)
def test_python_cannot_branch_on_a_traced_value(formula):
    double = ir.DoubleType()
    function = ir.Function(ir.Module(), ir.FunctionType(double, [double] * 2), "formula")
    builder = ir.IRBuilder(function.append_basic_block())
    with pytest.raises(TypeError, match="a formula cannot use"):
        formula(*(Value(builder, argument) for argument in function.args))
