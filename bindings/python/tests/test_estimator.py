"""`NMDS` follows the conventions of scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.utils.estimator_checks import check_estimator

import ordinate


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@pytest.mark.parametrize("metric", ["braycurtis", "euclidean", "precomputed"])
def test_the_estimator_passes_the_checks_of_scikit_learn(metric: str) -> None:
    check_estimator(ordinate.NMDS(metric=metric), on_skip=None)


def test_the_estimator_gives_the_numbers_of_the_functions(table: pd.DataFrame) -> None:
    fitted, new = table[::2], table[1::2]
    model = ordinate.NMDS(random_state=5).set_output(transform="pandas")
    result = ordinate.nmds(fitted, seed=5)
    np.testing.assert_array_equal(model.fit_transform(fitted), result.sites)
    assert model.stress_ == result.stress
    scores = model.transform(table)
    np.testing.assert_array_equal(
        scores.loc[new.index], ordinate.project(result, new).sites[-len(new) :]
    )
    np.testing.assert_array_equal(scores.loc[fitted.index], result.sites)


def test_precomputed_dissimilarities_project_as_their_table_does(table: pd.DataFrame) -> None:
    fitted, new = table[::2], table[1::2]
    direct = ordinate.NMDS(metric="euclidean", transformation="none").fit(fitted)
    precomputed = ordinate.NMDS(metric="precomputed").fit(cdist(fitted, fitted))
    np.testing.assert_allclose(
        precomputed.transform(cdist(new, fitted)), direct.transform(new), atol=1e-3
    )


def test_an_empty_sample_keeps_its_row(table: pd.DataFrame) -> None:
    model = ordinate.NMDS().fit(table[::2])
    table.iloc[3] = 0
    for scores in (ordinate.NMDS().fit_transform(table), model.transform(table)):
        assert np.flatnonzero(np.isnan(scores).any(axis=1)).tolist() == [3]
    assert np.isnan(model.transform(table[3:4])).all()
