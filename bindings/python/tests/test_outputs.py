"""Results display, convert, save and load."""

import io
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skbio
from conftest import TABLE_PATH, RunProgram

import ordinate


def test_scores_are_labelled(fit: ordinate.Result, table: pd.DataFrame) -> None:
    assert fit.sites.index.equals(table.index)
    assert fit.species.index.equals(table.columns)
    assert fit.sites.columns.tolist() == fit.species.columns.tolist() == ["NMDS1", "NMDS2"]
    assert np.sum(fit.tables["sites"]["goodness"] ** 2) == pytest.approx(fit.stress**2)
    assert {"starts", "repeats"} <= set(dir(fit))


def test_a_notebook_shows_the_summary_and_any_figure(fit: ordinate.Result) -> None:
    assert "<svg" in str(fit._repr_svg_())
    assert "Stress" in fit._repr_html_()
    test = ordinate.permanova(fit, terms="season")
    assert test._repr_svg_() is None
    assert not hasattr(test, "sites")
    assert not hasattr(test, "stress")
    assert "PERMANOVA" in test.methods
    assert "PERMANOVA" in ordinate.report([fit, test])._repr_html_()


def test_scikit_bio_reads_back_a_converted_result(fit: ordinate.Result) -> None:
    for result in (fit, ordinate.pcoa(fit)):
        file = io.StringIO()
        result.to_skbio().write(file)
        file.seek(0)
        np.testing.assert_allclose(skbio.OrdinationResults.read(file).samples, result.sites)


def test_a_result_survives_saving_and_pickling(
    fit: ordinate.Result, tmp_path: Path, run_program: RunProgram
) -> None:
    directory = fit.save(tmp_path / "nmds")
    expected = ordinate.load(run_program("envfit", directory)).vectors
    for restored in (ordinate.load(directory), pickle.loads(pickle.dumps(fit))):
        assert restored.sites.equals(fit.sites)
        assert ordinate.envfit(restored).vectors.equals(expected)


def test_saving_replaces_no_input(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    path = Path(shutil.copy(TABLE_PATH, tmp_path / "table.csv"))
    directory = ordinate.pcoa("table.csv").save(tmp_path / "pcoa")
    distances = ordinate.dist(ordinate.read("table.csv"))
    derived = ordinate.cluster(ordinate.load("pcoa"))
    monkeypatch.chdir(directory)
    with pytest.raises(ordinate.FileError):
        distances.save(path)
    with pytest.raises(ordinate.FileError):
        derived.save(directory, force=True)
    with pytest.raises(ordinate.FileError, match="`force=True`"):
        ordinate.cluster(path).save(directory)
    with pytest.raises(ordinate.ArgumentError, match="`path`"):
        ordinate.plot(derived).save(path)
    assert path.read_bytes() == TABLE_PATH.read_bytes()
    assert ordinate.load(directory).command == "pcoa"
