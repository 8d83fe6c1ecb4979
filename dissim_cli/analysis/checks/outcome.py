"""What a check found."""

from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from dissim_cli.text import printable

SHOWN = 20


@dataclass(frozen=True)
class Outcome:
    name: str
    passed: bool
    value: float
    message: str
    findings: list[str] = field(default_factory=list)
    """A line for each of the first rows or columns at fault."""
    extra: dict[str, Any] = field(default_factory=dict)
    """For JSON: all of the `rows` or `columns`, and whatever else the check knows."""

    def to_document(self) -> dict[str, Any]:
        head = {"name": self.name, "passed": self.passed, "value": self.value}
        return head | {"message": self.message, "findings": self.findings} | self.extra


@dataclass(frozen=True)
class Verdict:
    """What all of a run's checks found."""

    checks: list[Outcome]
    provenance: dict[str, Any] = field(repr=False)
    notes: list[str]

    @property
    def passed(self) -> bool:
        return all(outcome.passed for outcome in self.checks)

    def __bool__(self) -> bool:
        return self.passed

    def to_document(self) -> dict[str, Any]:
        """As `dissim check --json` prints it."""
        checks = [outcome.to_document() for outcome in self.checks]
        return self.provenance | {"passed": self.passed, "checks": checks, "notes": self.notes}


def capped(lines: list[str], count: int) -> list[str]:
    """`count` is how many lines there could be."""
    return lines[:SHOWN] + [f"and {count - SHOWN:,} more; --json lists them all"] * (count > SHOWN)


def to_junit(outcomes: list[Outcome], table_name: str) -> bytes:
    totals = {"tests": str(len(outcomes)), "failures": str(sum(not o.passed for o in outcomes))}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name="dissim check", errors="0")
    for outcome in outcomes:
        case = ElementTree.SubElement(
            suite, "testcase", name=outcome.name, classname=printable(table_name)
        )
        if outcome.passed:
            ElementTree.SubElement(case, "system-out").text = printable(outcome.message)
        else:
            failure = ElementTree.SubElement(case, "failure", message=printable(outcome.message))
            failure.text = "\n".join(map(printable, outcome.findings))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
