"""Refusing, by name, the columns that a measure has no meaning for."""

from collections.abc import Callable

import numpy as np

from dissim_cli.attributes.field import Field, Fix
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.labels import Flags
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.errors import InputError
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.text import quote, yaml_entry
from dissim_cli.wording import argument


def require_suitable(block: Block, field: Field, config: MeasureConfig) -> None:
    measure = config.measure

    def forbid_all(refuse: Callable[[Field], InputError]) -> None:
        field.forbid(np.ones((len(block.names), 1), bool), lambda column, _: refuse(column))

    if measure.takes is not None and block.kind not in measure.takes:
        forbid_all(lambda column: _wrong_type(block, column, config))
    if not measure.takes_weights and block.weight != 1:
        message = f"{config.name} has a constant in its formula, so it takes no weights."
        forbid_all(lambda column: column.refuse(message, {"weight": 1}))
    tells_presence = measure.family == "counts" and "category" not in (measure.takes or ())
    if tells_presence and isinstance(block, Flags) and not block.oriented.all():
        field.forbid(
            block.observed & ~block.oriented[:, None],
            lambda column, rows: _needs_presence(column, int(rows.argmax()), config),
        )
    if measure.non_negative and isinstance(block, Numbers):
        _require_amounts(block, field, config)


def _require_amounts(block: Numbers, field: Field, config: MeasureConfig) -> None:
    scaled, lowest = " once it is scaled" * block.is_scaled, block.lowest()

    def refuse_negative(column: Field, at: int) -> None:
        complaint = f"is negative{scaled}, and {config.name} is for counts or shares"
        bad = block.column(at).standardised()[0] < 0
        raise column.refuse_cells(bad, complaint, "choose another measure or scale")

    field.each_column(refuse_negative, np.flatnonzero(lowest < 0))
    if config.option("pseudocount") == 0 and (lowest == 0).any():
        at = int(np.argmax(lowest == 0))  # one error will do, as one fix mends them all
        raise field.part(at).refuse_cells(
            block.column(at).standardised()[0] == 0,
            f"is 0{scaled}, and has no logarithm for {config.name} without a pseudocount",
            yaml_entry("measure", {"name": config.name, "pseudocount": 1}),
        )


def _wrong_type(block: Block, column: Field, config: MeasureConfig) -> InputError:
    hints: dict[tuple[str, str], Fix] = {
        (
            "counts",
            "number",
        ): f"add {argument('presence', True)} to read numbers as present above 0",
        ("counts", "category"): {"encode": "one_hot"},
        ("vectors", "flag"): f"{yaml_entry(column.name, 'numeric')}   (if it holds numbers)",
    }
    hint = hints.get((config.measure.family, block.kind))
    return column.refuse(
        f"{config.name} has no meaning for this {column.attribute.declaration()['type']} column; "
        f"it takes {', '.join(config.measure.types())}.",
        *([hint] if hint else []),
        {"weight": 0},
        "measure: gower",
    )


def _needs_presence(column: Field, row: int, config: MeasureConfig) -> InputError:
    label = column.column.text_at(row)
    return column.refuse(
        f"{config.name} tells presence from absence, and needs to know if {quote(label)} is.",
        {"present": label},
        {"absent": label},
    )
