"""Each command gives the numbers of the command line."""

import inspect
import json
import re
from pathlib import Path
from typing import Any

import generate_stubs
import numpy as np
import pandas as pd
import pytest
from conftest import METADATA_PATH, REPOSITORY, TABLE_PATH, RunProgram

import ordinate


def format_flags(options: dict[str, Any]) -> list[str]:
    flags = {"--" + name.strip("_").replace("_", "-"): value for name, value in options.items()}
    return [flag if value is True else f"{flag}={value}" for flag, value in flags.items()]


def assert_tables_equal(result: ordinate.Result, directory: Path) -> None:
    paths = [path for path in directory.glob("*.csv") if path.stem != "columns"]
    assert paths
    for path in paths:
        expected = pd.read_csv(path, float_precision="round_trip").select_dtypes("number")
        actual = result.tables[path.stem].reset_index()[expected.columns].astype(float)
        # The history of stress is rounded in its file.
        np.testing.assert_allclose(actual, expected, rtol=1e-6 if path.stem == "iterations" else 0)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("nmds", {"k": 3, "try_": 4, "group": "habitat", "plots": "site"}),
        ("scree", {"k": 2, "try_": 2, "randomisations": 2}),
        ("describe", {}),
        ("pcoa", {"correction": "lingoes", "distance": "jaccard", "binary": True}),
        ("pca", {"transform": "hellinger", "scaling": 1}),
        ("rda", {"terms": "oxygen+habitat", "condition": "season", "transform": "hellinger"}),
        ("cca", {"terms": "oxygen+current", "forward": True, "permutations": 99}),
        ("dbrda", {"terms": "habitat*season", "plots": "site", "by": "margin"}),
        ("indval", {"group": "habitat", "combinations": True, "permutations": 99}),
        ("cluster", {"method": "ward", "k": 4}),
        ("permanova", {"terms": "habitat*season", "plots": "site"}),
        ("permanova", {"terms": "season", "pairwise": True, "transform": "sqrt,wisconsin"}),
        ("dispersion", {"group": "season", "type": "centroid"}),
        ("anosim", {"group": "season", "permutations": 99}),
        ("mrpp", {"group": "season", "where": "habitat!=Mountain stream"}),
        ("simper", {"group": "season", "permutations": 19}),
        ("mantel", {"variables": "oxygen", "permutations": 99}),
    ],
)
def test_data_frames_give_the_tables_of_the_command_line(
    command: str,
    options: dict[str, Any],
    table: pd.DataFrame,
    metadata: pd.DataFrame,
    run_program: RunProgram,
) -> None:
    options = options | {"seed": 7}
    directory = run_program(
        command, TABLE_PATH, "--metadata", METADATA_PATH, *format_flags(options)
    )
    result = getattr(ordinate, command)(table, metadata=metadata[::-1], **options)
    assert_tables_equal(result, directory)
    assert_tables_equal(ordinate.load(directory), directory)
    assert len(result.table) > 0
    assert repr(result) in result.format_summary()


def test_results_in_memory_serve_as_result_directories(
    fit: ordinate.Result, table: pd.DataFrame, run_program: RunProgram
) -> None:
    nmds = run_program("nmds", TABLE_PATH, "--metadata", METADATA_PATH, output_name="nmds")
    pcoa = run_program("pcoa", TABLE_PATH, output_name="pcoa")
    cases: dict[tuple[str | Path, ...], ordinate.Result] = {
        ("envfit", nmds): ordinate.envfit(fit),
        ("rotate", nmds, "--by=oxygen"): ordinate.rotate(fit, by="oxygen"),
        ("project", nmds, TABLE_PATH): ordinate.project(fit, table),
        ("procrustes", nmds, pcoa): ordinate.procrustes(fit, ordinate.pcoa(table).sites),
        ("permanova", nmds, "--terms=season"): ordinate.permanova(fit, terms="season"),
        ("mantel", nmds, pcoa): ordinate.mantel(fit, ordinate.dist(table)),
    }
    for arguments, result in cases.items():
        assert_tables_equal(result, run_program(*arguments, output_name=result.command))
    assert (
        fit.fields["stress"]
        == fit.stress
        == json.loads((nmds / "result.json").read_text())["stress"]
    )


@pytest.mark.parametrize("command", ["transform", "dist"])
def test_data_sets_equal_the_files_of_the_command_line(
    command: str, table: pd.DataFrame, run_program: RunProgram, tmp_path: Path
) -> None:
    path = run_program(command, TABLE_PATH, "--transform=sqrt")
    dataset = getattr(ordinate, command)(table, transform="sqrt")
    expected = pd.read_csv(path, index_col=0, float_precision="round_trip")
    pd.testing.assert_frame_equal(dataset.table, expected, check_names=False, check_dtype=False)
    assert dataset.save(tmp_path / "saved.csv").read_bytes() == path.read_bytes()
    assert ordinate.pcoa(dataset).sites.equals(ordinate.pcoa(table, transform="sqrt").sites)


def test_a_figure_equals_that_of_the_command_line(
    fit: ordinate.Result, run_program: RunProgram, tmp_path: Path
) -> None:
    flags = [
        "--group=habitat",
        "--ellipses",
        "--species=5",
        "--axes=2,1",
        "--width=12cm",
        "--title=--help",
    ]
    expected = run_program("plot", fit.save(tmp_path / "nmds"), *flags, output_name="figure.svg")
    figure = ordinate.plot(
        fit, group="habitat", ellipses=True, species=5, axes=(2, 1), width="12cm", title="--help"
    )
    assert figure.encode() == expected.read_bytes()
    assert figure.save(tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_the_stubs_match_the_command_definitions() -> None:
    message = "run bindings/python/generate_stubs.py"
    assert generate_stubs.STUB_PATH.read_text() == generate_stubs.format_stubs(), message


def test_signatures_and_docstrings_come_from_the_definitions() -> None:
    parameters = inspect.signature(ordinate.nmds).parameters
    assert [parameters[name].default for name in ("k", "try_", "seed", "distance")] == [
        2,
        20,
        1,
        None,
    ]
    assert "The minimum number of random starts" in str(ordinate.nmds.__doc__)


def test_the_examples_of_the_manual_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "examples").symlink_to(REPOSITORY / "examples")
    monkeypatch.chdir(tmp_path)
    namespace: dict[str, Any] = {}
    for example in re.findall(
        r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.DOTALL
    ):
        exec(example, namespace)  # noqa: S102
    assert namespace["fit"].stress < 0.2


def test_lists_give_the_sets_of_varpart_and_the_variables_of_bioenv(fit: ordinate.Result) -> None:
    partition = ordinate.varpart(fit, set=["water=oxygen,current", "habitat"], permutations=99)
    model = ordinate.dbrda(fit, terms="oxygen+current", condition="habitat", permutations=99)
    assert partition.fractions["description"][0] == "water | X2"
    assert partition.fractions["adjusted_r2"][0] == pytest.approx(model.adjusted_r2, abs=1e-12)
    subsets = ordinate.bioenv(fit, variables=["oxygen", "current"], permutations=99).table
    assert subsets["variables"].iloc[-1] == "oxygen+current"
