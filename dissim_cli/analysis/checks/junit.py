"""The checks as JUnit XML, which CI systems show as tests."""

from collections import Counter
from pathlib import Path

from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.text import printable

_SUITE = "dissim check"
_ELEMENTS = {"fail": "failure", "error": "error"}


def to_junit(outcomes: list[Outcome], table_name: str) -> bytes:
    from xml.etree import ElementTree  # late, as every command imports this module

    statuses = [outcome.status for outcome in outcomes]
    totals = {
        "tests": str(len(outcomes)),
        "failures": str(statuses.count("fail")),
        "errors": str(statuses.count("error")),
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=_SUITE)
    seen = Counter[str]()
    for outcome in outcomes:
        seen[outcome.name] += 1  # a CI system may show just one test of each name
        name = outcome.name + f" ({seen[outcome.name]})" * (seen[outcome.name] > 1)
        case = ElementTree.SubElement(suite, "testcase", name=name, classname=printable(table_name))
        message, findings = printable(outcome.message), list(map(printable, outcome.findings))
        if tag := _ELEMENTS.get(outcome.status):
            ElementTree.SubElement(case, tag, message=message).text = "\n".join(findings)
        else:  # JUnit has no warnings
            lines = [message] if outcome.passed else [f"warning: {message}", *findings]
            ElementTree.SubElement(case, "system-out").text = "\n".join(lines)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def is_earlier_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(400)
    return head.startswith(b"<?xml") and f'name="{_SUITE}"'.encode() in head
