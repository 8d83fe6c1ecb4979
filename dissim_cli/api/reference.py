"""A table that is fitted once, and then compared with any number of others."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dissim_cli.api.arguments import Names, as_names, checked
from dissim_cli.api.calls import Count, inputs_of
from dissim_cli.api.matrices import Layout, Matrix, matrix_of
from dissim_cli.api.neighbors import neighbors_frame
from dissim_cli.errors import Notes
from dissim_cli.jobs.explain import explain
from dissim_cli.jobs.job import Job, keep_reference
from dissim_cli.jobs.neighbors import Neighbors, Query
from dissim_cli.jobs.rows import ComparedRows
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource
from dissim_cli.text import plural

if TYPE_CHECKING:
    import pandas as pd


class Reference:
    """A table that has been read and scaled. `fit` makes one.

    It never changes, is safe to share between threads, and pickles. Each method takes a table or a
    single row, as a Series or a mapping, and with none compares the reference's own rows.
    """

    def __init__(self, job: Job) -> None:
        self._job = replace(job, notes=Notes())
        self._notes = tuple(job.notes)

    def __len__(self) -> int:
        return self._job.reference.rows

    def __repr__(self) -> str:
        extent = f"{plural(len(self), 'row')} and {plural(self._job.left.width, 'attribute')}"
        return f"<dissim reference of {extent}, under {self.measure}>"

    @property
    def ids(self) -> list[Any]:
        return self._job.reference.ids.to_list()

    @property
    def measure(self) -> str:
        return self._job.config.name

    @property
    def notes(self) -> list[str]:
        """What reading and fitting found worth saying, such as doubtful guesses."""
        return list(self._notes)

    @checked
    def matrix(
        self,
        table: TableSource | None = None,
        *,
        layout: Layout = "square",
        undefined: float | str = "nan",
        threads: Count | None = None,
    ) -> Matrix:
        """The table's rows by the reference's, as `matrix` gives them with `against`."""
        return matrix_of(self.job_for(table), layout, threads, undefined)

    @checked
    def neighbors(
        self,
        table: TableSource | None = None,
        k: int | None = None,
        *,
        within: float | None = None,
        by: Names = (),
        min_compared: float | None = None,
        keep: Names = (),
        threads: Count | None = None,
        scheduler: str | None = None,
    ) -> "pd.DataFrame":
        """The nearest reference rows to each of the table's, as `neighbors` gives them."""
        query = Query(k, within, as_names(by), min_compared, as_names(keep), recurs=True)
        search = Neighbors(ComparedRows.of(self.job_for(table, query.by)), query)
        return neighbors_frame(search, threads, scheduler)

    def explain(
        self, id_a: object, id_b: object, table: TableSource | None = None
    ) -> dict[str, Any]:
        """One pair's value, column by column. `id_a` is the table's, and `id_b` the reference's."""
        return explain(self.job_for(table), id_a, id_b)

    def job_for(self, table: TableSource | None, also_read: Names = ()) -> Job:
        """For dissim's own use."""
        notes = Notes()
        for note in self._notes:
            notes.add(note)
        job = replace(self._job, notes=notes).also_reading(as_names(also_read))
        return job if table is None else job.with_data(table)


@checked
def fit(
    table: TableSource,
    schema: SchemaSource | None = None,
    *,
    measure: str | None = None,
    similarity: bool = False,
    sqrt: bool = False,
    presence: bool = False,
) -> Reference:
    """Read a table and learn its scales once, for many queries or for a pipeline.

    The reference keeps its own copy of the table, so later changes to yours do not reach it.
    """
    notes, options = Notes(), {"similarity": similarity, "sqrt": sqrt, "presence": presence}
    return Reference(
        keep_reference(inputs_of(notes, table, schema, None, measure, **options), notes)
    )
