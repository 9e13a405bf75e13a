"""Loads the extension module without starting the worker threads of its OpenBLAS."""

import importlib
import os

_VARIABLE = "OPENBLAS_NUM_THREADS"


def _load_extension() -> str:
    # NumPy's BLAS is loaded first, so that it reads the user's setting.
    importlib.import_module("numpy")
    previous = os.environ.get(_VARIABLE)
    os.environ[_VARIABLE] = "1"
    try:
        return str(importlib.import_module("ordinate._native").VERSION)
    finally:
        if previous is None:
            del os.environ[_VARIABLE]
        else:
            os.environ[_VARIABLE] = previous


VERSION = _load_extension()
