from dataclasses import field, replace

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
