"""Writes the files that derive from the code. Run it as `make generate`."""

import enum
import json
from pathlib import Path

import typer

from dissim_cli.cli.app import make_app
from dissim_cli.measuring.catalogue import MEASURES, describe_measure
from dissim_cli.measuring.coefficients import TERMS, glossary
from dissim_cli.schema.json_schema import json_schema

ROOT = Path(__file__).parent.parent
_NOTICE = "<!-- Written by `make generate` from the code. -->"
_AXIOMS = {"symmetric": "S", "zero_diagonal": "Z", "triangle_inequality": "T"}


def _table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def _commands(group, path):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def _parameter(parameter):
    if parameter.param_type_name == "argument":
        return [f"`{parameter.metavar}`", parameter.help, ""]
    names = sorted([*parameter.opts, *parameter.secondary_opts], key=len)
    choices = list(type(parameter.default)) if isinstance(parameter.default, enum.Enum) else []
    value = "" if parameter.is_flag else parameter.metavar or "|".join(choices)
    default = (
        parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    )
    default = (
        "required"
        if parameter.required
        else ""
        if default is None or default is False
        else str(default)
    )
    return [f"`{', '.join(names)} {value}".rstrip() + "`", parameter.help, default]


def command_reference():
    parts = ["# Commands", _NOTICE, make_app().info.epilog]
    parts.append(
        "Results go to files or stdout. Notes, errors and progress go to stderr. "
        "`dissim --install-completion` sets up your shell."
    )
    for name, command in _commands(typer.main.get_command(make_app()), "dissim"):
        rows = [_parameter(parameter) for parameter in command.params]
        parts += [f"## {name}", command.help, _table(["Option", "Meaning", "Default"], rows)]
    return "\n\n".join(parts) + "\n"


def catalogue():
    parts = [
        "# Catalogue of measures",
        _NOTICE,
        "`dissim measures NAME` shows one of these with its source, and [Measures](measures.md) "
        "helps you to choose. The ranges are for weights of 1. If a measure has no range under "
        "Dissimilarity, it exists only as a similarity, and needs `--similarity`.",
        "The letters under Axioms say what holds:",
        "- **S**: it is symmetric, so the order of the two rows does not matter.\n"
        "- **Z**: equal rows are at 0.\n"
        "- **T**: the triangle inequality, among rows with no missing cell and for a `p` of at "
        "least 1.",
    ]
    counts = "\n".join(f"- `{term}`" for term in glossary(" ".join(TERMS)).split("; "))
    introductions = {
        "mixed": "These take columns of mixed types. `x` and `y` are the two rows' values in a "
        "column, and `w` is its weight.",
        "vectors": "These take numeric, datetime and ordinal columns.",
        "counts": "These take binary, set and one-hot columns. They count the attributes that both "
        f"rows have filled in, each by its weight. The formulae use these terms:\n\n{counts}",
    }
    for family, introduction in introductions.items():
        rows = []
        for measure in MEASURES:
            if (entry := describe_measure(measure))["family"] != family:
                continue
            remarks = {
                "takes nominal too": family == "counts" and "nominal" in entry["types"],
                "no weights": not entry["weights"],
                "no negative values": entry["non_negative"],
                **{f"option `{name}`": True for name in entry["options"]},
            }
            rows.append(
                [
                    ", ".join(f"`{name}`" for name in (entry["name"], *entry["aliases"])),
                    f"`{entry['formula']}`",
                    *(
                        (entry[key] or "").replace("<", "&lt;")
                        for key in ("range", "similarity_range")
                    ),
                    "".join(letter for key, letter in _AXIOMS.items() if entry[key]),
                    "; ".join(remark for remark, holds in remarks.items() if holds),
                ]
            )
        headers = ["Name", "Formula", "Dissimilarity", "Similarity", "Axioms", "Remarks"]
        parts += [f"## {family.capitalize()}", introduction, _table(headers, rows)]
    return "\n\n".join(parts) + "\n"


def generated():
    return {
        ROOT / "docs" / "commands.md": command_reference(),
        ROOT / "docs" / "catalogue.md": catalogue(),
        ROOT / "schemas" / "dissim.schema.json": json.dumps(json_schema(), indent=2) + "\n",
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
