"""What can go wrong, and the notes that a run leaves when nothing does."""

import importlib.util
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from dissim_cli.wording import Wording, in_python


@dataclass(frozen=True)
class Problem:
    """What was found and expected, where, and the lines that would mend it."""

    message: str
    where: str = ""
    fixes: tuple[str, ...] = ()

    def worded(self, wording: Wording) -> "Problem":
        return Problem(wording(self.message), self.where, tuple(map(wording, self.fixes)))

    def __str__(self) -> str:
        lines = [f"{self.where}: {self.message}" if self.where else self.message]
        lines += [f"  {' or' if index else 'fix'}: {fix}" for index, fix in enumerate(self.fixes)]
        return "\n".join(lines)


class DissimError(Exception):
    """One or more problems that the user can act on."""

    exit_code: ClassVar[int]

    def __init__(self, *problems: Problem | str) -> None:
        self.unworded = [Problem(p) if isinstance(p, str) else p for p in problems]
        """With placeholders for the names of options, which each front end words."""
        super().__init__(*self.unworded)

    @property
    def problems(self) -> list[Problem]:
        return [problem.worded(in_python) for problem in self.unworded]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class InputError(DissimError, ValueError):
    """Bad usage, schema or data."""

    exit_code = 2


class MachineError(DissimError):
    """The machine cannot do the job: no room, no permission, no scheduler."""

    exit_code = 3


def refusal(message: str, *fixes: str, where: str = "") -> InputError:
    return InputError(Problem(message, where, fixes))


class Problems:
    """Gathers input errors, so that one run reports all of them."""

    def __init__(self) -> None:
        self._found: list[Problem] = []

    def __len__(self) -> int:
        return len(self._found)

    def add(self, message: str, *fixes: str, where: str = "") -> None:
        self._found.append(Problem(message, where, fixes))

    def gather(self) -> "Problems":
        """A context in which an input error is kept, and ends only the block."""
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, InputError):
            self._found += error.unworded
        return isinstance(error, InputError)

    def raise_any(self) -> None:
        if self._found:
            raise InputError(*dict.fromkeys(self._found))


class Notes:
    """Things worth knowing about a run, each kept once and passed on as it arises."""

    def __init__(
        self, listener: Callable[[str], None] | None = None, wording: Wording = in_python
    ) -> None:
        self._lines: dict[str, None] = {}
        self._listener = listener
        self.wording = wording

    def add(self, line: str) -> None:
        if (line := self.wording(line)) not in self._lines:
            self._lines[line] = None
            if self._listener:
                self._listener(line)

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)


_EXTRAS = {
    "analysis": ("scipy", "sklearn", "kmedoids", "matplotlib", "jinja2"),
    "distributed": ("distributed", "zarr"),
}


def require_extra(extra: str, feature: str) -> None:
    if not all(importlib.util.find_spec(module) for module in _EXTRAS[extra]):
        raise refusal(
            f"{feature} needs the optional extra dissim-cli[{extra}].",
            f'pip install ".[{extra}]"   (in a clone of dissim)',
        )
