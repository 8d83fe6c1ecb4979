"""Transformers for scikit-learn. They feed any estimator that takes "precomputed" values."""

from typing import Any, Self

from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import Count, engine_of
from dissim_cli.api.reference import Reference, fit
from dissim_cli.arrays import Floats
from dissim_cli.errors import InputError
from dissim_cli.jobs.job import Job
from dissim_cli.jobs.neighbors import Neighbors, Query
from dissim_cli.jobs.rows import ComparedRows
from dissim_cli.output.graph import require_graph, to_graph
from dissim_cli.schema.model import SchemaSource

__all__ = ["Dissimilarities", "NeighborsGraph"]

_FIT_OPTIONS = ("measure", "similarity", "sqrt", "presence")


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    schema: SchemaSource | None
    reference_: Reference

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the scales from the training rows, and keep those rows as `reference_`."""
        options = {key: value for key, value in self.get_params().items() if key in _FIT_OPTIONS}
        self.reference_ = fit(self._validated(X, reset=True), self.schema, **options)
        self._n_features_out = len(self.reference_)
        return self

    def _query(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._validated(X, reset=False)

    def _validated(self, X: Any, reset: bool) -> Any:
        """A frame's columns are found by name, so it may have them in any order."""
        if hasattr(X, "columns") and not reset:
            return X
        try:
            if hasattr(X, "columns"):
                return validate_data(self, X, skip_check_array=True)
            keeps_text = None if self.schema else "numeric"
            settings = {"accept_sparse": ["csr", "csc"], "ensure_all_finite": "allow-nan"}
            return validate_data(self, X, reset=reset, dtype=keeps_text, **settings)
        except ValueError as error:
            raise InputError(str(error)) from None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


class Dissimilarities(_Transformer):
    """Turns each row into its dissimilarities to the training rows.

    Use it before an estimator with `metric="precomputed"` or, with `similarity=True`, before one
    with `kernel="precomputed"`. The parameters are those of `dissim_cli.matrix`.
    """

    def __init__(
        self,
        schema: SchemaSource | None = None,
        *,
        measure: str | None = None,
        similarity: bool = False,
        sqrt: bool = False,
        presence: bool = False,
        undefined: float | str = "nan",
        threads: int | None = None,
    ) -> None:
        self.schema = schema
        self.measure = measure
        self.similarity = similarity
        self.sqrt = sqrt
        self.presence = presence
        self.undefined = undefined
        self.threads = threads

    def transform(self, X: Any) -> Floats:
        """The rows of X by the training rows."""
        return self._values(self._query(X))

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """The training rows' square matrix."""
        return self.fit(X)._values(None)

    def _values(self, table: Any) -> Floats:
        return self.reference_.matrix(table, undefined=self.undefined, threads=self.threads).values


class NeighborsGraph(_Transformer):
    """Turns each row into a sparse row of dissimilarities to its nearest training rows.

    As scikit-learn's `KNeighborsTransformer` does, it keeps k + 1, since a training row is its own
    nearest. So the next step may ask for up to k neighbours. With `within` and `k=None` it keeps
    every row within that bound, which is what DBSCAN needs. `symmetric` adds to the training
    rows' graph the reverse of each link, which HDBSCAN needs.
    """

    def __init__(
        self,
        schema: SchemaSource | None = None,
        k: int | None = 15,
        *,
        within: float | None = None,
        symmetric: bool = False,
        min_compared: float | None = None,
        measure: str | None = None,
        sqrt: bool = False,
        presence: bool = False,
        threads: int | None = None,
    ) -> None:
        self.schema = schema
        self.k = k
        self.within = within
        self.symmetric = symmetric
        self.min_compared = min_compared
        self.measure = measure
        self.sqrt = sqrt
        self.presence = presence
        self.threads = threads

    def transform(self, X: Any) -> Any:
        """A CSR matrix of the rows of X by the training rows, each row from its nearest."""
        table = self._query(X)
        return self._graph(self.reference_.job_for(table))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """The training rows' graph, with each row first among its own neighbours."""
        return self._graph(self.fit(X).reference_.job_for(None))

    def _graph(self, job: Job) -> Any:
        return _graph_of(job, self.k, self.within, self.symmetric, self.min_compared, self.threads)


@checked
def _graph_of(
    job: Job,
    k: Count | None,
    within: float | None,
    symmetric: bool,
    min_compared: float | None,
    threads: Count | None,
) -> Any:
    require_graph(job.matrix)
    query = Query(k and k + (not job.matrix.same), within, min_compared=min_compared)
    with engine_of(threads) as engine:
        found = Neighbors(ComparedRows.of(job), query).find_all(engine)
    if symmetric and job.matrix.mirrored:
        found = found.with_reverse_links()
    return csr_matrix(to_graph(found, job.matrix), shape=job.matrix.shape)
