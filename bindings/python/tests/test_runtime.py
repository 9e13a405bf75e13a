"""Exceptions, warnings, signals, threads and processes."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
import pytest
from conftest import METADATA_PATH, TABLE_PATH

import ordinate
from ordinate import _native

# A search that would run for hours.
ENDLESS_SEARCH: dict[str, Any] = {"try_": 10_000, "maxit": 10**6, "k": 3}


@pytest.mark.parametrize(
    ("options", "argument", "text"),
    [
        ({"k": -1}, "k", "expected an integer ≥ 0, found -1"),
        ({"k": 2.5}, "k", "found 2.5"),
        ({"k": [2, 3]}, "k", "expected one value"),
        ({"k": 0}, "k", "0"),
        ({"try_": "many"}, "try_", "expected an integer"),
        ({"binary": "yes"}, "binary", "expected a Boolean"),
        ({"distance": "brey"}, "distance", "brey"),
        ({"ties": "none"}, "ties", "expected one of"),
        ({"group": object()}, "group", "found object"),
        ({"metadata": 3}, "metadata", "expected a path"),
        ({"strata": "site"}, "group", "must also be given"),
        ({"path": "extended"}, "noshare", "`noshare` or `toolong`"),
        ({"taxa_in_rows": True, "samples_in_rows": True}, "taxa_in_rows", "`samples_in_rows`"),
        ({"threads": 0}, "threads", "1..=4096"),
    ],
)
def test_an_invalid_argument_is_named(options: dict[str, Any], argument: str, text: str) -> None:
    with pytest.raises(ordinate.ArgumentError) as caught:
        ordinate.nmds(TABLE_PATH, **options)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.argument == argument
    assert f"`{argument}`" in str(error)
    assert text in str(error)
    assert "--" not in str(error)


def test_positional_inputs_are_named_in_errors() -> None:
    with pytest.raises(ordinate.ArgumentError, match="`second` must"):
        ordinate.mantel(TABLE_PATH)
    with pytest.raises(ordinate.ArgumentError, match="`second`"):
        ordinate.mantel(TABLE_PATH, TABLE_PATH, variables="oxygen")
    with pytest.raises(TypeError, match=r"nmds\(\) got an unexpected keyword argument 'tries'"):
        ordinate.nmds(TABLE_PATH, tries=3)  # type: ignore[call-arg]


def test_an_explicit_default_requires_no_other_argument() -> None:
    assert ordinate.nmds(TABLE_PATH, permutations=999, no_tests=False, try_=1).stress < 0.2


def test_remedies_use_python_syntax(table: pd.DataFrame) -> None:
    with pytest.raises(ordinate.DataError, match="`missing="):
        ordinate.nmds(table.where(table != 96))
    large = np.random.default_rng(1).poisson(1, (4000, 30))
    with pytest.raises(MemoryError, match="`max_memory="):
        ordinate.dist(large, max_memory="1M")


def test_warnings_point_to_the_caller() -> None:
    with pytest.warns(ordinate.OrdinateWarning) as caught:
        result = ordinate.nmds(np.random.default_rng(1).poisson(3, (60, 40)), k=1)
    assert [str(entry.message) for entry in caught] == result.warnings
    assert [vars(entry.message)["code"] for entry in caught] == [
        w["code"] for w in result.fields["warnings"]
    ]
    assert caught[0].filename == __file__


def test_an_exception_of_the_progress_callback_cancels_the_job() -> None:
    def raise_stage(stage: str, fraction: float, stress: float | None) -> None:
        raise LookupError(stage)

    with pytest.raises(LookupError, match=r"\w+"):
        ordinate.nmds(TABLE_PATH, progress=raise_stage, **ENDLESS_SEARCH)


def test_sigint_stops_a_job_while_other_threads_run() -> None:
    # The timer's thread can send the signal only if the job has released the GIL.
    script = f"""
import os, signal, threading, ordinate
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
ordinate.permanova({str(TABLE_PATH)!r}, metadata={str(METADATA_PATH)!r}, terms="season",
                   permutations=10**7, progress=True)
"""
    process = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )
    assert process.returncode == -signal.SIGINT
    assert process.stderr.endswith("KeyboardInterrupt\n")
    assert "%" in process.stderr


def run_analyses(seed: int) -> ordinate.Result:
    result = ordinate.nmds(ordinate.dist(TABLE_PATH).to_condensed(), seed=seed, try_=2)
    assert "<svg" in result._repr_html_()
    return result


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_jobs_run_after_a_fork() -> None:
    expected = [run_analyses(seed).stress for seed in (1, 2)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map_async(run_analyses, (1, 2)).get(timeout=120)
    assert [result.stress for result in results] == expected


def test_the_blas_of_the_host_is_untouched() -> None:
    script = """
import os, numpy, threadpoolctl
before = threadpoolctl.threadpool_info(), dict(os.environ)
import ordinate
ordinate.pcoa(numpy.random.default_rng(1).poisson(3, (50, 9)))
assert (threadpoolctl.threadpool_info(), dict(os.environ)) == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="OpenBLAS is static only on Linux")
def test_the_extension_neither_imports_nor_exports_blas() -> None:
    symbols = subprocess.check_output(["nm", "--dynamic", _native.__file__], text=True)
    assert "PyInit__native" in symbols
    assert not any(name in symbols for name in ("blas", "dgemm", "dsyev", "gfortran"))
