"""The base of a test's result."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Record:
    """Its fields can also be read by key, as those of the command's JSON are."""

    def __getitem__(self, key: str) -> Any:
        return self.document()[key]

    def document(self) -> dict[str, Any]:
        return asdict(self)
