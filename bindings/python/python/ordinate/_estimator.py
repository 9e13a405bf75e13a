"""nMDS as a scikit-learn transformer."""

import hashlib
import numbers
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from ordinate._commands import nmds, project

_METRIC_ALIASES = {"braycurtis": "bray", "cityblock": "manhattan"}


class NMDS(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Non-metric multidimensional scaling, with the numbers of `ordinate.nmds`.

    Parameters
    ----------
    n_components
        The number of dimensions.
    metric
        A `distance` of `ordinate.nmds`, `braycurtis`, `cityblock`, or `precomputed` for a square
        matrix of dissimilarities.
    transformation, n_init, max_iter
        `transform`, `try_` and `maxit` of `ordinate.nmds`; `None` takes its default.
    random_state
        The seed, or a generator to draw it from; `None` takes the default seed.
    n_jobs
        The number of threads, which never changes a result; `None` or -1 uses all cores.

    Attributes
    ----------
    embedding_
        The site scores, one row for each input row. A sample that has no dissimilarities, such as
        an empty one under Bray-Curtis, has NaN.
    stress_
        Kruskal's stress.
    n_iter_
        The largest number of iterations of any start.
    result_
        The `ordinate.Result`, whose sample ids are the row numbers.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        metric: str = "braycurtis",
        transformation: str | Sequence[str] | None = None,
        n_init: int | None = None,
        max_iter: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.metric = metric
        self.transformation = transformation
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.sparse = self.metric != "precomputed"
        tags.input_tags.positive_only = self.metric in ("braycurtis", "bray", "precomputed")
        return tags

    def fit(self, X: Any, y: object = None) -> Self:
        """Ordinate the rows of `X`. `y` is ignored."""
        matrix = self._validate_matrix(X, reset=True)
        seed = self.random_state
        if seed is not None and not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        options: dict[str, Any] = {
            "transform": self.transformation,
            "try_": self.n_init,
            "maxit": self.max_iter,
            "seed": seed,
        }
        if self.metric == "precomputed":
            options["input"] = "distances"
        else:
            options |= {"input": "table", "distance": _METRIC_ALIASES.get(self.metric, self.metric)}
        self.result_ = nmds(
            self._label_matrix(matrix),
            k=self.n_components,
            threads=self._get_thread_count(),
            **options,
        )
        self.embedding_ = self.result_.sites.reindex(range(matrix.shape[0])).to_numpy(copy=True)
        self.stress_ = self.result_.stress
        self.n_iter_ = max(start["iterations"] for start in self.result_.fields["starts"])
        keys = [] if self.metric == "precomputed" else _hash_rows(matrix)
        self._row_indices = {key: index for index, key in enumerate(keys)}
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: Any, y: object = None) -> NDArray[np.float64]:
        """Ordinate the rows of `X`, and return their scores."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Project the rows of `X` into the fitted ordination, each independently of the others.

        A row that equals a fitted one gets its scores. With `metric="precomputed"`, `X` holds
        the dissimilarities to the fitted samples.
        """
        check_is_fitted(self)
        matrix = self._validate_matrix(X, reset=False)
        if self.metric == "precomputed":
            is_identical = matrix == 0
            fitted_rows = np.where(is_identical.any(axis=1), is_identical.argmax(axis=1), -1)
        else:
            fitted_rows = np.array([self._row_indices.get(key, -1) for key in _hash_rows(matrix)])
        scores: NDArray[np.float64] = self.embedding_[fitted_rows]
        if (new_rows := np.flatnonzero(fitted_rows < 0)).size:
            scores[new_rows] = self._project_rows(matrix[new_rows])
        return scores

    def _project_rows(self, matrix: Any) -> NDArray[np.float64]:
        row_count, first_row, kind = matrix.shape[0], 0, "table"
        if self.metric == "precomputed":
            first_row, kind = matrix.shape[1], "distances"
            matrix = _embed_in_square_matrix(matrix)
        elif not abs(matrix).sum() and self.__sklearn_tags__().input_tags.positive_only:
            return np.full((row_count, self.embedding_.shape[1]), np.nan)
        data = self._label_matrix(matrix)
        projected = project(self.result_, data, input=kind, threads=self._get_thread_count()).table
        scores = projected[self.result_.sites.columns].set_axis(projected.index.astype(int))
        return scores.reindex(range(first_row, first_row + row_count)).to_numpy()

    def _label_matrix(self, matrix: Any) -> Any:
        """Restore the column names, by which sequence counts are recognized."""
        if self.metric == "precomputed" or not hasattr(self, "feature_names_in_"):
            return matrix
        if sparse.issparse(matrix):
            matrix = matrix.toarray()
        return pd.DataFrame(matrix, columns=self.feature_names_in_, copy=False)

    def _validate_matrix(self, X: Any, *, reset: bool) -> Any:
        tags = self.__sklearn_tags__().input_tags
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr" if tags.sparse else False,
            dtype=np.float64,
            # The result borrows a sparse matrix, and must outlast changes of the caller's.
            copy=reset and sparse.issparse(X),
            ensure_min_samples=3 if reset else 1,
            ensure_non_negative=tags.positive_only,
        )

    def _get_thread_count(self) -> int | None:
        return None if self.n_jobs == -1 else self.n_jobs


def _hash_rows(matrix: Any) -> list[bytes]:
    rows = sparse.csr_array(matrix, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    cells = np.column_stack([rows.indices, rows.data])
    return [hashlib.blake2b(row.tobytes()).digest() for row in np.split(cells, rows.indptr[1:-1])]


def _embed_in_square_matrix(block: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the matrix of the fitted and the new samples, in which only `block` is known."""
    fitted_count = block.shape[1]
    square = np.full((sum(block.shape),) * 2, np.nan)
    square[fitted_count:, :fitted_count] = block
    square[:fitted_count, fitted_count:] = block.T
    np.fill_diagonal(square, 0)
    return square
