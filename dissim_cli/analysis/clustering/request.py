"""What `cluster` is asked, and what that asks of the table."""

import math
from collections.abc import Sequence
from dataclasses import replace

from dissim_cli.analysis.clustering import CHAINS, LINKAGES, METHODS
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.rows import RowInputs
from dissim_cli.measuring.catalogue import find_measure
from dissim_cli.text import listing, quote
from dissim_cli.wording import argument

_OWN_MEASURES = {"kmeans": "adjusted_euclidean", "kprototypes": "huang"}


@frozen
class ClusterRequest:
    given_method: str | None = None
    k: int | None = None
    within: float | None = None
    min_compared: float | None = None
    substitute: float | None = None
    seed: int = 0
    keep: Sequence[str] = ()
    needs_model: bool = False
    needs_tree: bool = False

    def __post_init__(self) -> None:
        given, linkage = self.given_method, argument("method", "average")
        if given is not None and given not in METHODS:
            raise refusal(f"there is no method {quote(given)}. The methods are {listing(METHODS)}.")
        if self.within is not None:
            if not 0 <= self.within < math.inf:
                raise refusal(f"{argument('within')} must be a number, 0 or more.")
            if self.k is not None:
                raise refusal(
                    f"{argument('within')} decides how many clusters there are, "
                    f"so it excludes {argument('k')}."
                )
            if given not in (None, *LINKAGES):
                raise refusal(
                    f"{given} has no tree for {argument('within')} to cut.",
                    f"leave out {argument('method')}",
                    f"{linkage}   (or another linkage)",
                )
        if self.needs_tree and self.method not in LINKAGES:
            same_groups = f"{argument('method', 'single')}   (which gives the same groups)"
            raise refusal(
                f"{argument('tree')} needs a linkage.",
                same_groups if self.method == CHAINS else f"{linkage}   (or another linkage)",
            )

    @property
    def method(self) -> str:
        return self.given_method or ("pam" if self.within is None else CHAINS)

    @property
    def own_measure(self) -> str | None:
        return _OWN_MEASURES.get(self.method)

    def suited(self, inputs: RowInputs, notes: Notes) -> RowInputs:
        """K-means and k-prototypes each minimise a measure of their own."""
        method, own, table = self.method, self.own_measure, inputs.table
        if table is None:
            if own or self.needs_model:
                needy = method if own else argument("model")
                raise refusal(f"{needy} needs the table itself, and not just its matrix.")
            return inputs
        if own is None:
            return inputs
        if table.measure and find_measure(table.measure).name != own:
            raise refusal(
                f"{method} works under {own} alone.",
                f"leave out {argument('measure')}",
                argument("method", "pam"),
            )
        schema = table.load_schema()
        if schema.names_its_measure and schema.measure != own:
            notes.add(f"{method} works under {own}, not the schema's {schema.measure}")
        if schema.measure == own and schema.measure_options.get("p", 2) != 2:
            raise refusal(f"{method} needs p = 2.", argument("method", "pam"))
        if schema.settings.scale is None:  # or the column with the largest numbers would decide
            schema = replace(
                schema, settings=schema.settings.model_copy(update={"scale": "zscore"})
            )
        return replace(inputs, table=replace(table, schema=schema, measure=own))
