"""The numbers that formulae are written in.

A formula is an ordinary function of `Value`s. It runs once, while its kernel compiles, and each
operation in it emits one LLVM instruction that works on a whole patch of pairs. All of them
round as IEEE 754 says, in the order written, so a pair's value depends neither on its place in a
patch nor on the width of the processor's vectors.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from typing import Any, NoReturn

from llvmlite import ir

_DOUBLE, _WORD = ir.DoubleType(), ir.IntType(64)


class Value:
    """A float, a whole number, a word of flags or a truth value, in every lane of a vector."""

    def __init__(self, builder: Any, code: Any) -> None:
        self.builder = builder
        self.code = code
        self.factors: tuple[Value, Value] | None = None

    def emit(self, instruction: str, *operands: Any) -> Value:
        return Value(self.builder, getattr(self.builder, instruction)(*operands))

    def like(self, other: Operand) -> Value:
        if isinstance(other, Value):
            return other
        return Value(self.builder, ir.Constant(self.lanes_of(_DOUBLE), float(other)))

    def lanes_of(self, element: Any) -> Any:
        kind = self.code.type
        return ir.VectorType(element, kind.count) if isinstance(kind, ir.VectorType) else element

    def intrinsic(self, name: str, *others: Operand) -> Value:
        kind = self.code.type
        element = getattr(kind, "element", kind)
        suffix = "f64" if element == _DOUBLE else f"i{element.width}"
        if isinstance(kind, ir.VectorType):
            suffix = f"v{kind.count}{suffix}"
        operands = [self.code, *(self.like(other).code for other in others)]
        module, name = self.builder.module, f"llvm.{name}.{suffix}"
        signature = ir.FunctionType(kind, [kind] * len(operands))
        function = module.globals.get(name) or ir.Function(module, signature, name)
        return self.emit("call", function, operands)

    def _with(self, instruction: str, other: Operand) -> Value:
        return self.emit(instruction, self.code, self.like(other).code)

    def _compare(self, relation: str, other: Operand) -> Value:
        return self.emit("fcmp_ordered", relation, self.code, self.like(other).code)

    def __add__(self, other: Operand) -> Value:
        return self._with("fadd", other)

    def __sub__(self, other: Operand) -> Value:
        return self._with("fsub", other)

    def __mul__(self, other: Operand) -> Value:
        product = self._with("fmul", other)
        product.factors = (self, self.like(other))
        return product

    def __truediv__(self, other: Operand) -> Value:
        return self._with("fdiv", other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: float) -> Value:
        return self.like(other) - self

    def __rtruediv__(self, other: float) -> Value:
        return self.like(other) / self

    def __neg__(self) -> Value:
        return 0 - self

    def __abs__(self) -> Value:
        return self.intrinsic("fabs")

    def __pow__(self, exponent: float) -> Value:
        if exponent == int(exponent):
            return reduce(Value.__mul__, [self] * int(exponent))
        return _exp(exponent * log(self))

    # A formula runs once for all pairs, so Python cannot branch on a value. Left alone, it would
    # take every value as true, and compile a wrong kernel in silence.
    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a formula cannot use `if`, `and`, `or`, `min` or `max` on its values; "
            "use `where`, `&`, `|`, `minimum` or `maximum`"
        )

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("a formula cannot use == or != on its values; use `equals` or `differs`")

    # Every comparison with NaN is false, so a missing cell, which is NaN, drops out of sums.
    def __lt__(self, other: Operand) -> Value:
        return self._compare("<", other)

    def __le__(self, other: Operand) -> Value:
        return self._compare("<=", other)

    def __gt__(self, other: Operand) -> Value:
        return self._compare(">", other)

    def __ge__(self, other: Operand) -> Value:
        return self._compare(">=", other)

    def equals(self, other: Operand) -> Value:
        return self._compare("==", other)

    def differs(self, other: Operand) -> Value:
        return self._compare("!=", other)

    def __and__(self, other: Value) -> Value:
        return self._with("and_", other)

    def __or__(self, other: Value) -> Value:
        return self._with("or_", other)

    def __xor__(self, other: Value) -> Value:
        return self._with("xor", other)

    def __invert__(self) -> Value:
        return self.emit("not_", self.code)


Operand = Value | float
Formula = Callable[..., Value]


def where(condition: Value, then: Operand, otherwise: Operand) -> Value:
    choices = condition.like(then).code, condition.like(otherwise).code
    return condition.emit("select", condition.code, *choices)


def known(x: Value, y: Value) -> Value:
    """Whether neither is NaN."""
    return x.emit("fcmp_ordered", "ord", x.code, y.code)


def minimum(x: Operand, y: Operand) -> Value:
    """The smaller, or `y` if either is NaN: one instruction, unlike NumPy's rule."""
    return where(_lift(x, y) < y, x, y)


def maximum(x: Operand, y: Operand) -> Value:
    """The larger, or `y` if either is NaN."""
    return where(_lift(x, y) > y, x, y)


def add_to(total: Value, term: Value) -> Value:
    """The sum, in one fused step with a single rounding where the term is a product."""
    if term.factors is None:
        return total + term
    return term.factors[0].intrinsic("fma", term.factors[1], total)


def ones(word: Value) -> Value:
    """How many of a word's flags are set."""
    return as_float(word.intrinsic("ctpop"))


def add_ones(count: Value, word: Value) -> Value:
    """The same, added to a whole number as wide as the word."""
    return count.emit("add", count.code, word.intrinsic("ctpop").code)


def add_truth(count: Value, truth: Value) -> Value:
    return count.emit("add", count.code, count.builder.zext(truth.code, count.code.type))


def as_float(whole: Value) -> Value:
    """A signed whole number or, if it has 64 bits, a count."""
    kind, floats = whole.code.type, whole.lanes_of(_DOUBLE)
    if kind != whole.lanes_of(_WORD):
        return whole.emit("sitofp", whole.code, floats)
    # AVX2 cannot convert 64-bit integers. Set into the low bits of 2**52, they are floats already.
    marked = whole.builder.or_(whole.code, ir.Constant(kind, (1023 + 52) << 52))
    return whole.emit("bitcast", marked, floats) - 2.0**52


def masked(x: Value, mask: int) -> Value:
    """A float with only the mask's bits kept."""
    word = x.lanes_of(_WORD)
    kept = x.builder.and_(x.builder.bitcast(x.code, word), ir.Constant(word, mask))
    return x.emit("bitcast", kept, x.code.type)


def compare_whole(x: Value, relation: str, y: Value | int) -> Value:
    other = y.code if isinstance(y, Value) else ir.Constant(x.code.type, y)
    return x.emit("icmp_signed", relation, x.code, other)


def has_bit(word: Value, number: Value) -> Value:
    """Whether a word has the bit that a whole number gives, modulo 64."""
    kind = word.code.type
    low_bits = word.emit("bitcast", (number + 2.0**52).code, kind)  # as in `_power_of_two`
    shifted = word.emit("lshr", word.code, word.builder.and_(low_bits.code, ir.Constant(kind, 63)))
    return word.emit("trunc", shifted.code, word.lanes_of(ir.IntType(1)))


def sqrt(x: Value) -> Value:
    return x.intrinsic("sqrt")


def root(x: Value, degree: float) -> Value:
    if degree == 1:
        return x
    return sqrt(x) if degree == 2 else x.intrinsic("pow", 1 / degree)


def cos(x: Value) -> Value:
    return x.intrinsic("cos")


def log(x: Value) -> Value:
    """The natural logarithm, by series: the C library's takes one lane at a time."""
    word = x.lanes_of(_WORD)
    scaled = x.emit("bitcast", (x * math.sqrt(2)).code, word)
    biased = x.emit("lshr", scaled.code, ir.Constant(word, 52))
    exponent = x.emit("sitofp", biased.code, x.code.type) - 1023
    mantissa = x * _power_of_two(-exponent)  # between sqrt(1/2) and sqrt(2)
    ratio = (mantissa - 1) / (mantissa + 1)
    series = polynomial(ratio * ratio, [2 / (2 * k + 1) for k in range(11)])
    result = add_to(exponent * math.log(2), ratio * series)
    return where(x > 0, where(x < math.inf, result, x), where(x.equals(0), -math.inf, math.nan))


def _exp(x: Value) -> Value:
    bounded = minimum(709.0, maximum(-708.0, x))
    exponent = (bounded * (1 / math.log(2))).intrinsic("rint")
    remainder = add_to(bounded, exponent * -math.log(2))
    series = polynomial(remainder, [1 / math.factorial(k) for k in range(14)])
    return where(x < -708, 0, where(x > 709, math.inf, series * _power_of_two(exponent)))


def _power_of_two(exponent: Value) -> Value:
    # Adding 2**52 leaves a small whole number in the low bits, from where it is shifted up.
    word = exponent.lanes_of(_WORD)
    biased = exponent.emit("bitcast", (exponent + (2.0**52 + 1023)).code, word)
    shifted = exponent.emit("shl", biased.code, ir.Constant(word, 52))
    return exponent.emit("bitcast", shifted.code, exponent.code.type)


def polynomial(x: Value, coefficients: list[float]) -> Value:
    result = x.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        result = add_to(x.like(coefficient), result * x)
    return result


def _lift(x: Operand, beside: Operand) -> Value:
    if isinstance(x, Value):
        return x
    assert isinstance(beside, Value)
    return beside.like(x)
