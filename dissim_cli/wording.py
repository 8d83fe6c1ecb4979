"""How a message names an option or a command, which a shell and Python each spell their own way.

The library leaves a placeholder that holds the name as data, and the front end words it. Users'
text cannot forge one, as its control characters are escaped before it enters a message.
"""

import json
import re
from collections.abc import Callable

Wording = Callable[[str], str]

_PLACEHOLDER = re.compile("\x02(argument|command) (\\[[^\x03]*\\])\x03")
_SHORT_FLAGS = {"k": "-k", "output": "-o"}


def argument(name: str, value: str | float | None = None) -> str:
    """`name` is Python's. A value in capitals stands for one that the user chooses."""
    return f"\x02argument {json.dumps([name, value])}\x03"


def command(name: str, operand: str = "") -> str:
    return f"\x02command {json.dumps([name, operand])}\x03"


def in_shell(text: str) -> str:
    def word(found: re.Match[str]) -> str:
        name, value = json.loads(found[2])
        if found[1] == "command":
            return f"`dissim {name} {value}".rstrip() + "`"
        flag = _SHORT_FLAGS.get(name, f"--{name.replace('_', '-')}")
        return flag if value is None or value is True else f"{flag} {value}"

    return _PLACEHOLDER.sub(word, text)


def in_python(text: str) -> str:
    def word(found: re.Match[str]) -> str:
        name, value = json.loads(found[2])
        if found[1] == "command":
            return f"`{name.replace(' ', '_')}({value})`"
        if value is None:
            return f"`{name}`"
        is_literal_text = isinstance(value, str) and not value.isupper()
        return f'{name}="{value}"' if is_literal_text else f"{name}={value}"

    return _PLACEHOLDER.sub(word, text)
