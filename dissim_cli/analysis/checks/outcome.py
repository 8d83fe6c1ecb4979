"""What a check found, and what all of a run's checks found."""

from dataclasses import dataclass, field
from typing import Any, Literal

from dissim_cli.errors import DissimError, InputError, Problem
from dissim_cli.wording import Wording


@dataclass(frozen=True)
class Outcome:
    name: str
    passed: bool
    value: float | None
    message: str
    findings: list[str] = field(default_factory=list)
    """A line for each of the first rows or columns at fault."""
    extra: dict[str, Any] = field(default_factory=dict)
    """For JSON: all of the `rows` or `columns`, and whatever else the check knows."""
    level: str = "error"
    problems: tuple[Problem, ...] = field(default=(), repr=False)
    """Why it could not be evaluated."""

    @classmethod
    def of_error(cls, name: str, error: DissimError, wording: Wording) -> "Outcome":
        text = "\n".join(str(problem.worded(wording)) for problem in error.unworded)
        message, *rest = text.split("\n")
        return cls(name, False, None, message, rest, problems=tuple(error.unworded))

    @property
    def status(self) -> Literal["pass", "warn", "fail", "error"]:
        if self.problems:
            return "error"
        return "pass" if self.passed else "warn" if self.level == "warn" else "fail"

    def to_document(self) -> dict[str, Any]:
        head = {"name": self.name, "passed": self.passed, "status": self.status}
        body = {"value": self.value, "message": self.message, "findings": self.findings}
        return head | body | self.extra


@dataclass(frozen=True)
class Verdict:
    checks: list[Outcome]
    provenance: dict[str, Any] = field(repr=False)
    notes: list[str]

    @property
    def passed(self) -> bool:
        """A warning does not count against it."""
        return all(outcome.status in ("pass", "warn") for outcome in self.checks)

    def __bool__(self) -> bool:
        return self.passed

    def require_evaluated(self) -> None:
        if problems := [problem for outcome in self.checks for problem in outcome.problems]:
            raise InputError(*dict.fromkeys(problems))

    def to_document(self) -> dict[str, Any]:
        """As `dissim check --json` prints it."""
        errors = [outcome.message for outcome in self.checks if outcome.problems]
        return self.provenance | {
            "passed": self.passed,
            "error": errors[0] if errors else None,
            "checks": [outcome.to_document() for outcome in self.checks],
            "notes": self.notes,
        }
