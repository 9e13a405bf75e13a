"""Non-metric multidimensional scaling of community tables, and the analyses around it."""

from typing import TYPE_CHECKING

# This import comes first, since it loads the extension module.
from ordinate._loader import VERSION as _VERSION

# isort: split
from ordinate._calls import load as load
from ordinate._commands import *  # noqa: F403
from ordinate._errors import ArgumentError as ArgumentError
from ordinate._errors import DataError as DataError
from ordinate._errors import FileError as FileError
from ordinate._errors import InsufficientMemoryError as InsufficientMemoryError
from ordinate._errors import InternalError as InternalError
from ordinate._errors import OrdinateError as OrdinateError
from ordinate._errors import OrdinateWarning as OrdinateWarning
from ordinate._outputs import Dataset as Dataset
from ordinate._outputs import Figure as Figure
from ordinate._outputs import Report as Report
from ordinate._outputs import Result as Result

__version__: str = _VERSION

if TYPE_CHECKING:
    from ordinate._estimator import NMDS as NMDS
else:

    def __getattr__(name: str) -> type:
        # scikit-learn is optional, and slow to import.
        if name == "NMDS":
            from ordinate._estimator import NMDS

            return NMDS
        raise AttributeError(f"module 'ordinate' has no attribute {name!r}")
