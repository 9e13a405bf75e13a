import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pytest

import ordinate

REPOSITORY = Path(__file__).parents[3]
TABLE_PATH = REPOSITORY / "examples" / "survey.csv"
METADATA_PATH = REPOSITORY / "examples" / "survey_sites.csv"

RunProgram = Callable[..., Path]


@pytest.fixture
def table() -> pd.DataFrame:
    return pd.read_csv(TABLE_PATH, index_col=0)


@pytest.fixture
def metadata() -> pd.DataFrame:
    return pd.read_csv(METADATA_PATH, index_col=0)


@pytest.fixture(scope="session")
def fit() -> ordinate.Result:
    return ordinate.nmds(TABLE_PATH, metadata=METADATA_PATH)


@pytest.fixture
def run_program(tmp_path: Path) -> RunProgram:
    """Return a function that runs the command line, and returns its output path."""
    program = os.environ.get("ORDINATE_PROGRAM", REPOSITORY / "target" / "debug" / "ordinate")

    def run_command(*arguments: str | Path, output_name: str = "cli") -> Path:
        output = tmp_path / output_name
        subprocess.run([program, *arguments, "-o", output], check=True, capture_output=True)
        return output

    return run_command
