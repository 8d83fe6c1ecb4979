from dataclasses import field, replace

import pytest

from dissim_cli.frozen import frozen


@frozen
class Point:
    x: int
    label: str = field(default="", compare=False, repr=False)


@frozen
class Corner(Point):
    pass


@frozen(eq=False, kw_only=True)
class Unique:
    x: int


def test_equality_goes_by_the_class_and_its_compared_fields():
    assert len({Point(1), Point(1, "a"), replace(Point(2), x=1)}) == 1
    assert len({Point(1), Point(2), Corner(1), Unique(x=1), Unique(x=1)}) == 5
    assert Point(1) != Corner(1)


def test_it_shows_its_fields():  # a kernel's variant is told from others by this
    assert [repr(Corner(1, "a")), str(Unique(x=2))] == ["Corner(x=1)", "Unique(x=2)"]


@frozen(kw_only=True)
class Weighted(Point):
    weight: float
    unit: str = "kg"


@frozen
class Listed(Point):
    items: list = field(default_factory=list)


@frozen
class Longer(Listed):
    more: int = 0


def test_it_takes_arguments_as_a_dataclass_does():
    assert vars(Weighted(1, weight=2)) == {"x": 1, "label": "", "weight": 2, "unit": "kg"}
    assert vars(Weighted(unit="g", weight=2, label="a", x=1)) == vars(
        Weighted(1, "a", weight=2, unit="g")
    )
    assert Longer(1).items == [] and Longer(1).items is not Longer(1).items
    for arguments, named in [((1,), {}), ((1, "a", 2), {}), ((1,), {"weight": 2, "size": 3})]:
        with pytest.raises(TypeError, match=r"Weighted\.__init__"):
            Weighted(*arguments, **named)
