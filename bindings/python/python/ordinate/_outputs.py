"""Results, data sets, figures and reports."""

from __future__ import annotations

import html
import json
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordinate import _native

# A table that starts with one of these columns is indexed by it, unless it has a second key.
_KEY_COLUMNS = frozenset({"sample", "taxon", "term", "variable", "axis", "group", "cluster"})


@dataclass(frozen=True)
class InputLabels:
    """The labels of the input, which need not be strings as those of the library are."""

    samples: pd.Index[Any] | None = None
    taxa: pd.Index[Any] | None = None

    def create_index(self, names: list[str], key: str) -> pd.Index[Any]:
        """Return `names` as an index named `key`, with the type of the input's labels."""
        original = {"sample": self.samples, "taxon": self.taxa}.get(key)
        if original is not None and original.inferred_type != "string":
            positions = {str(label): index for index, label in enumerate(original.tolist())}
            if all(name in positions for name in names):
                index = original.take([positions[name] for name in names])
                return index if index.nlevels > 1 else index.rename(key)
        return pd.Index(names, name=key)


class Output:
    """What a command produced."""

    def __init__(self, native: _native.Output, labels: InputLabels) -> None:
        self._native = native
        self._labels = labels

    def _create_table(self, columns: list[tuple[str, Any]]) -> pd.DataFrame:
        (key, names), *others = columns
        if key in _KEY_COLUMNS and others and others[0][0] != "level":
            return pd.DataFrame(dict(others), self._labels.create_index(list(names), key))
        return pd.DataFrame(dict(columns))


class _DataOutput(Output):
    """An output that holds samples."""

    def __repr__(self) -> str:
        return self.format_summary().strip("\n")

    def format_summary(self, *, verbose: bool = False) -> str:
        """Format the summary that the command line prints; `verbose` adds the full provenance."""
        return self._native.format_summary(verbose)

    @cached_property
    def metadata(self) -> pd.DataFrame:
        """The sample variables."""
        return self._create_frame(self._native.get_metadata())

    def _create_sample_index(self) -> pd.Index[Any]:
        return self._labels.create_index(self._native.get_ids(), "sample")

    def _create_frame(self, variables: list[tuple[str, Any]]) -> pd.DataFrame:
        columns = {
            name: pd.Categorical.from_codes(values[1], values[0])
            if isinstance(values, tuple)
            else values
            for name, values in variables
        }
        return pd.DataFrame(columns, self._create_sample_index())

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_output, (type(self), self._native.serialize(), self._labels)


def _restore_output(output_class: type[Output], encoded: bytes, labels: InputLabels) -> Output:
    return output_class(_native.deserialize_output(encoded), labels)


class Result(_DataOutput):
    """The result of an analysis. Each of its `tables` and `fields` is also an attribute."""

    @property
    def command(self) -> str:
        """The name of the analysis."""
        return str(self._native.command)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The CSV files of the result directory, by name without the extension."""
        return {
            name: self._create_table(columns) for name, columns in self._native.collect_tables()
        }

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return dict(json.loads(self._native.collect_fields()))

    @property
    def table(self) -> pd.DataFrame:
        """The table that is named after the analysis, else that of its samples, else the first."""
        names = self.command, "vectors", "projected", "clusters", "sites", "samples", *self.tables
        return next(self.tables[name] for name in names if name in self.tables)

    @cached_property
    def sites(self) -> pd.DataFrame:
        """The site scores of an ordination: samples by axes."""
        return self._create_scores(self._native.get_sites(), "sample", "sites")

    @cached_property
    def species(self) -> pd.DataFrame:
        """The species scores of an ordination of a table: taxa by axes."""
        return self._create_scores(self._native.get_species(), "taxon", "species")

    @property
    def stress(self) -> float:
        """The stress of an nMDS."""
        if (stress := self._native.stress) is None:
            raise AttributeError("stress")
        return stress

    @property
    def warnings(self) -> list[str]:
        """The messages of the warnings that the analysis issued."""
        return [message for _, message in self._native.collect_warnings()]

    @property
    def methods(self) -> str:
        """A methods paragraph, with its references."""
        return self._native.format_methods()

    def save(
        self, path: str | PathLike[str], *, force: bool = False, no_report: bool = False
    ) -> Path:
        """Write the result directory, and return its path.

        An earlier result of the same command is replaced, and with `force` that of another command.
        Files that the analysis read are never replaced. `no_report` omits `report.html`.
        """
        return self._native.save(path, force, no_report, None)

    def to_skbio(self) -> Any:
        """Convert an ordination to a `skbio.OrdinationResults`.

        An nMDS has no eigenvalues. The variances of its axes stand for them, since scikit-bio
        cannot read back a file without any.
        """
        from skbio import OrdinationResults

        sites = self.sites
        variances = sites.var().tolist()
        eigenvalues, proportions = self._native.get_eigenvalues() or (variances, None)

        def label_axes(values: list[float]) -> pd.Series[float]:
            return pd.Series(values[: sites.shape[1]], sites.columns)

        return OrdinationResults(
            short_method_name=sites.columns[0].rstrip("0123456789"),
            long_method_name=f"ordinate {self.command}",
            eigvals=label_axes(eigenvalues),
            samples=sites,
            features=getattr(self, "species", None),
            proportion_explained=None if proportions is None else label_axes(proportions),
        )

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name not in ("tables", "fields", "command"):
            for members in (self.tables, self.fields):
                if name in members:
                    return members[name]
            raise AttributeError(f"the result of {self.command} has no attribute {name!r}")
        raise AttributeError(name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.tables, *self.fields})

    def _repr_svg_(self) -> str | None:
        return self._native.render_figure("svg", None).decode() if self._native.has_figure else None

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>{self._repr_svg_() or ''}"

    def _create_scores(
        self, scores: tuple[list[str], list[str], NDArray[np.float64]] | None, key: str, name: str
    ) -> pd.DataFrame:
        if scores is None:
            raise AttributeError(name)
        names, axes, values = scores
        return pd.DataFrame(
            values.reshape(-1, len(axes)), self._labels.create_index(names, key), axes, copy=False
        )


class Dataset(_DataOutput):
    """A table or dissimilarities, as read, transformed or computed. It is a valid input."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """The values: samples by taxa, or the square matrix of dissimilarities."""
        index = self._create_sample_index()
        if self._native.kind != "Distances":
            if table := self._native.get_table():
                taxa, values, indices, offsets = table
                cells = np.zeros((len(index), len(taxa)))
                rows = np.repeat(np.arange(len(index)), np.diff(offsets).astype(np.intp))
                cells[rows, indices] = values
                return pd.DataFrame(
                    cells, index, self._labels.create_index(taxa, "taxon"), copy=False
                )
            if variables := self._native.get_mixed_columns():
                return self._create_frame(variables)
        square = np.zeros((len(index), len(index)))
        is_upper = ~np.tri(len(index), dtype=bool)
        square[is_upper] = square.T[is_upper] = self.to_condensed()
        return pd.DataFrame(square, index, index, copy=False)

    def to_condensed(self) -> NDArray[np.float64]:
        """Return the dissimilarities in the order of `scipy.spatial.distance.pdist`."""
        return self._native.compute_condensed()

    def to_skbio(self) -> Any:
        """Convert the dissimilarities to a `skbio.DistanceMatrix`."""
        from skbio import DistanceMatrix

        return DistanceMatrix(self.to_condensed(), self._native.get_ids(), condensed=True)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.table, dtype, copy=copy)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the values as CSV, and return the path. A file that was read is never replaced."""
        return self._native.save_data(path)


class Figure(Output):
    """A figure, which a notebook displays."""

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The values of its `surface` and `regions` layers, by those names."""
        return {
            name: self._create_table(columns) for name, columns in self._native.collect_tables()
        }

    def encode(self, format: str = "svg", *, dpi: float | None = None) -> bytes:
        """Return the figure as `svg`, `png` or `pdf`; `dpi` is the resolution of a PNG."""
        return self._native.render_figure(format, dpi)

    def save(self, path: str | PathLike[str], *, dpi: float | None = None) -> Path:
        """Write the figure in the format of the extension, and return the path."""
        return self._native.save(path, False, False, dpi)

    def _repr_svg_(self) -> str:
        return self.encode().decode()


class Report(Output):
    """An HTML page of several results, which a notebook displays."""

    def to_html(self) -> str:
        """Return the page."""
        return self._native.render_html()

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the page, and return the path."""
        return self._native.save(path, False, False, None)

    def _repr_html_(self) -> str:
        # The frame isolates the page's styles from the notebook's.
        return f'<iframe srcdoc="{html.escape(self.to_html())}" width="100%" height="700"></iframe>'
