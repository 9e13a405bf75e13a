"""Every container gives the same numbers, and samples are matched correctly."""

import gc
from collections.abc import Callable
from typing import Any

import anndata
import biom
import numpy as np
import pandas as pd
import polars as pl
import pytest
import skbio
from conftest import METADATA_PATH, TABLE_PATH
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import ordinate

TABLE_CONVERTERS: dict[str, Callable[[pd.DataFrame], Any]] = {
    "row_major": lambda table: np.ascontiguousarray(table, float),
    "column_major": lambda table: np.asfortranarray(table, float),
    "strided": lambda table: np.repeat(table.to_numpy(float), 2, axis=1)[:, ::2],
    "big_endian": lambda table: table.to_numpy().astype(">f4"),
    "lists": lambda table: table.to_numpy().tolist(),
    "nullable": lambda table: table.astype("Int64"),
    "id_column": lambda table: table.reset_index(),
    "sparse_frame": lambda table: table.astype(pd.SparseDtype(float, 0)),
    "csr": lambda table: sparse.csr_array(table.to_numpy(float)),
    "csc": lambda table: sparse.csc_matrix(table.to_numpy()),
    "coo": lambda table: sparse.coo_array(table.to_numpy()),
    "polars": lambda table: pl.read_csv(TABLE_PATH),
    "anndata": lambda table: anndata.AnnData(table.astype(float)),
    "read": lambda table: ordinate.read(TABLE_PATH),
}


def compute_f(data: Any, metadata: Any, **options: Any) -> float:
    result = ordinate.permanova(data, metadata=metadata, terms="habitat", permutations=9, **options)
    return float(result.table["f"].iloc[0])


@pytest.mark.parametrize("name", TABLE_CONVERTERS)
def test_every_table_type_gives_the_numbers_of_the_file(
    name: str, table: pd.DataFrame, metadata: pd.DataFrame
) -> None:
    assert compute_f(TABLE_CONVERTERS[name](table), metadata) == compute_f(
        TABLE_PATH, METADATA_PATH
    )


def test_every_distance_type_is_recognized(table: pd.DataFrame, metadata: pd.DataFrame) -> None:
    condensed = pdist(table, "braycurtis")
    square = squareform(condensed)
    for data in (
        condensed,
        square,
        pd.DataFrame(square, table.index, table.index),
        skbio.DistanceMatrix(square, table.index),
        ordinate.dist(table).to_skbio(),
    ):
        assert compute_f(data, metadata) == pytest.approx(compute_f(table, metadata), rel=1e-12)
    assert compute_f(square, metadata, input="table") != pytest.approx(compute_f(table, metadata))
    square[5, 2] += 0.1
    with pytest.raises(ordinate.DataError, match="`data`: expected a symmetric matrix"):
        ordinate.pcoa(square, input="distances")


def test_anndata_and_biom_supply_their_metadata(
    table: pd.DataFrame, metadata: pd.DataFrame
) -> None:
    annotated = anndata.AnnData(sparse.csr_matrix(table.to_numpy(float)), obs=metadata)
    assert compute_f(annotated, None) == compute_f(table, metadata)
    records = metadata.to_dict("records")
    counts = biom.Table(table.to_numpy().T, table.columns, table.index, sample_metadata=records)
    # Sequence counts of unequal depth become proportions.
    assert compute_f(counts, None) == compute_f(table, metadata, transform="total")
    plain = biom.Table(table.to_numpy().T, table.columns, table.index)
    assert compute_f(plain, metadata) == compute_f(counts, None)


def test_metadata_join_by_id_wherever_both_sides_have_ids(
    table: pd.DataFrame, metadata: pd.DataFrame
) -> None:
    expected = compute_f(table, metadata)
    shuffled = metadata.sample(frac=1, random_state=1)
    id_last = shuffled.assign(name=shuffled.index).reset_index(drop=True)
    for variables in (
        shuffled,
        shuffled.reset_index(),
        id_last,
        pl.read_csv(METADATA_PATH).sort("oxygen"),
    ):
        assert compute_f(table, variables) == expected
    assert compute_f(TABLE_PATH, shuffled) == compute_f(table, METADATA_PATH) == expected
    numbered = metadata.reset_index(drop=True)
    assert compute_f(table, numbered) == expected
    assert compute_f(table.reset_index(drop=True), numbered.sort_values("oxygen")) == expected
    with pytest.raises(ordinate.DataError, match="MS1-spring"):
        compute_f(table, metadata[1:])


def test_positions_refer_to_the_input_after_samples_are_dropped(
    table: pd.DataFrame, metadata: pd.DataFrame
) -> None:
    table.iloc[3] = 0
    result = ordinate.pcoa(table.to_numpy())
    assert result.sites.index.tolist() == [row for row in range(len(table)) if row != 3]
    assert compute_f(result, metadata) == compute_f(table, metadata)


def test_integer_ids_are_kept_and_joined(table: pd.DataFrame) -> None:
    table.index = pd.Index(range(500, 500 + len(table)), name="plot")
    variables = pd.DataFrame({"plot": table.index[::-1], "rank": range(len(table), 0, -1)})
    result = ordinate.pcoa(table, metadata=variables)
    assert result.sites.index.tolist() == table.index.tolist()
    assert result.metadata["rank"].is_monotonic_increasing


def test_the_order_of_categories_is_kept(table: pd.DataFrame, metadata: pd.DataFrame) -> None:
    levels = ["summer", "spring", "autumn"]
    polars_metadata = pl.read_csv(METADATA_PATH).cast({"season": pl.Enum(levels)})
    metadata["season"] = pd.Categorical(metadata["season"], levels)
    combined = table.join(metadata["season"])
    for data, variables in ((table, metadata), (table, polars_metadata), (combined, None)):
        result = ordinate.dispersion(data, metadata=variables, group="season", permutations=9)
        assert (
            result.groups.index.tolist()
            == result.metadata["season"].cat.categories.tolist()
            == levels
        )


def test_reading_options_apply_to_data_frames(table: pd.DataFrame, metadata: pd.DataFrame) -> None:
    expected = pytest.approx(compute_f(table, metadata), rel=1e-12)
    assert compute_f(table.T, metadata, taxa_in_rows=True) == expected
    long = table.reset_index().melt("sample", var_name="taxon", value_name="count")
    assert compute_f(long, metadata, long=("sample", "taxon", "count")) == expected
    assert compute_f(table.join(metadata), None, columns=f"1-{table.shape[1]}") == expected
    assert compute_f(table.join(metadata["habitat"]), None) == expected


def test_sample_variables_are_not_taken_for_taxa(
    table: pd.DataFrame, metadata: pd.DataFrame
) -> None:
    with pytest.raises(ordinate.DataError, match=r"(?s)^data: .*'oxygen'.*`columns="):
        ordinate.pcoa(table.join(metadata))


def test_masked_cells_are_missing(table: pd.DataFrame) -> None:
    with pytest.raises(ordinate.DataError, match="`missing="):
        ordinate.pcoa(np.ma.masked_equal(table.to_numpy(), 96))


def test_gower_takes_mixed_columns(metadata: pd.DataFrame) -> None:
    options: dict[str, Any] = {"distance": "gower", "weight": {"oxygen": 2}}
    for columns in (["habitat", "oxygen"], ["current", "oxygen"]):
        expected = ordinate.dist(METADATA_PATH, columns=columns, **options).to_condensed()
        np.testing.assert_allclose(
            ordinate.dist(metadata[columns], **options).to_condensed(), expected
        )


def test_text_is_a_value_whatever_it_contains(table: pd.DataFrame, metadata: pd.DataFrame) -> None:
    ids = ["--help", "a,b", "-k=3"]
    table.index = metadata.index = pd.Index([*ids, *table.index[3:]])
    metadata = metadata.rename(columns={"oxygen": "-O2, mg/l"})
    result = ordinate.pcoa(table, metadata=metadata, exclude=ids)
    assert result.sites.index.tolist() == table.index[3:].tolist()
    assert ordinate.envfit(result, variables="-O2, mg/l").vectors.index.tolist() == ["-O2, mg/l"]
    for path in ("--help", "-"):
        with pytest.raises(ordinate.FileError):
            ordinate.pcoa(path)


def test_a_result_keeps_its_borrowed_array_allocated(table: pd.DataFrame) -> None:
    condensed = pdist(table)
    expected, result = condensed.copy(), ordinate.pcoa(condensed[:])
    with pytest.raises(ValueError, match="cannot resize"):
        condensed.resize(1, refcheck=False)
    del condensed
    gc.collect()
    np.testing.assert_array_equal(ordinate.dist(result).to_condensed(), expected)


@pytest.mark.parametrize("array_name", ["data", "indices"])
def test_a_change_of_a_borrowed_array_is_an_error(array_name: str, table: pd.DataFrame) -> None:
    matrix = sparse.csr_array(table.to_numpy(float))
    result = ordinate.pcoa(matrix)
    getattr(matrix, array_name)[:] = -1
    assert result.sites.shape == (len(table), 2)
    with pytest.raises(ordinate.DataError, match="modified in place"):
        ordinate.cluster(result)


def test_taxonomy_frame_sums_taxa_by_rank(table: pd.DataFrame, metadata: pd.DataFrame) -> None:
    families = [f"Family{index % 4}" for index in range(table.shape[1])]
    taxonomy = pd.DataFrame({"family": families, "species": table.columns}, index=table.columns)
    expected = compute_f(table.T.groupby(families).sum().T, metadata)
    actual = compute_f(table, metadata, taxonomy=taxonomy.iloc[::-1], rank="family")
    assert actual == pytest.approx(expected)


def test_newick_string_gives_unifrac() -> None:
    table = pd.DataFrame([[1, 0, 0], [0, 1, 0], [0, 1, 1]], columns=["A", "B", "C"])
    distances = ordinate.dist(table, distance="unifrac", tree="((A:1,B:2):3,C:4);")
    # Unshared over total branch length of each pair.
    assert distances.to_condensed() == pytest.approx([3 / 6, 7 / 10, 4 / 9])
