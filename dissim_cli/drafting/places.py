"""Joining a latitude and a longitude into one attribute."""

import numpy as np

from dissim_cli.drafting.entries import Entry
from dissim_cli.drafting.guess import Guess, Trial
from dissim_cli.drafting.roles import role_of
from dissim_cli.text import fold, to_yaml

_COORDINATES = {"latitude": ("lat", -90, 90), "longitude": ("lon", -180, 360)}


def with_place(entries: list[Entry], trial: Trial) -> list[Entry]:
    found, headers = {}, trial.table.headers
    for entry in entries:
        if entry.guess.entry() == "numeric" and (role := role_of(entry.key)) in _COORDINATES:
            key, least, most = _COORDINATES[role]
            values = trial.numbers([headers.index(entry.key)])
            if values is not None and not np.any((values < least) | (values > most)):
                found[key] = entry.key
    if len(found) < 2 or "place" in map(fold, headers):
        return entries
    names = list(found.values())
    guess = Guess("geo", dict(sorted(found.items())), [f"or declare {to_yaml(names)} as numeric"])
    return [
        Entry("place", guess, names) if entry.key == names[0] else entry
        for entry in entries
        if entry.key != names[1]
    ]
