"""What every check is given."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from dissim_cli.analysis.checks.matching import Closest, Matcher
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes
from dissim_cli.frozen import frozen
from dissim_cli.jobs.fitted import EncodedDataset
from dissim_cli.jobs.job import Job, configure
from dissim_cli.jobs.summary import summarise
from dissim_cli.jobs.thin import note_thin_rows


@frozen(eq=False)
class Context:
    """What is costly is made once, however many checks ask for it."""

    job: Job
    engine: Engine
    holdout: EncodedDataset | None = None
    seed: int = 0
    min_compared: float | None = None

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.engine, self.min_compared)

    @cached_property
    def nearest(self) -> Closest:
        return self.matcher.nearest(self.job.matrix)

    @cached_property
    def own_job(self) -> Job:
        """DATA on its own scales. On the reference's, two new values can look the same."""
        job = self.job
        if job.right is None:
            return job
        own = Job.within(job.data, job.schema, configure(job.schema, Notes()), Notes())
        return replace(own, notes=job.notes)

    def note_thin_rows(self, job: Job) -> None:
        if self.min_compared is None:
            note_thin_rows(job, "hide no outlier, and match only their equals")

    @cached_property
    def summary(self) -> dict[str, Any]:
        return summarise(self.job, "nan", self.engine)
