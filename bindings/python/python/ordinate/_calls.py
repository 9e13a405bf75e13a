"""The functions that run commands."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ordinate import _native
from ordinate._definitions import Command, Parameter
from ordinate._errors import OrdinateWarning, create_error
from ordinate._inputs import convert_data
from ordinate._outputs import Dataset, Figure, InputLabels, Output, Report, Result
from ordinate._progress import report_progress

Input: TypeAlias = str | os.PathLike[str] | Result | Dataset | pd.DataFrame | Any
"""A path, an output, a data frame, an array, or a table or distance matrix of another package."""

_OUTPUT_CLASSES: dict[str, type[Output]] = {"Analysis": Result, "Figure": Figure, "Report": Report}


def load(path: str | os.PathLike[str]) -> Result:
    """Load a result directory that `Result.save` or the command line wrote."""
    return Result(_native.load_output(path), InputLabels())


def create_function(command: Command) -> Callable[..., Output]:
    """Create the public function of `command`."""
    signature = command.create_signature()
    parameters = {parameter.name: parameter for parameter in command.parameters}

    def run_command(*args: Any, **kwargs: Any) -> Output:
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{command.name}() {error}") from None
        progress = given.pop("progress", None)
        arguments, labels = _convert_arguments(given, parameters)
        with report_progress(progress) as callback:
            native = _native.run_command(command.command_name, arguments, callback)
        for code, message in native.collect_warnings():
            warning = OrdinateWarning(message)
            warning.code = code
            warnings.warn(warning, stacklevel=2)
        output_class = (
            Dataset if command.name == "read" else _OUTPUT_CLASSES.get(native.kind, Dataset)
        )
        return output_class(native, labels)

    run_command.__name__ = run_command.__qualname__ = command.name
    run_command.__module__ = "ordinate"
    run_command.__doc__ = command.format_docstring()
    vars(run_command)["__signature__"] = signature
    return run_command


def _convert_arguments(
    given: dict[str, Any], parameters: dict[str, Parameter]
) -> tuple[list[tuple[str, object]], InputLabels]:
    """Return the arguments of the extension module, and the labels of the first input."""
    arguments: dict[str, object] = {}
    labels: list[InputLabels] = []

    def convert_input(name: str, value: Any) -> object:
        if isinstance(value, str | os.PathLike):
            labels.append(InputLabels())
            return value if isinstance(value, str) else os.fsdecode(value)
        if isinstance(value, Output):
            labels.append(value._labels)
            return value._native
        converted = convert_data(value, keeps_types=name == "metadata")
        edges = converted.rows, converted.columns
        labels.append(InputLabels(*(edges[::-1] if given.get("taxa_in_rows") else edges)))
        own_metadata = converted.metadata
        if (
            name == "data"
            and given.get("metadata") is None
            and own_metadata is not None
            and not own_metadata.empty
        ):
            arguments["metadata"] = convert_data(own_metadata, keeps_types=True).data
        return converted.data

    for name, value in given.items():
        if value is None:
            continue
        try:
            if parameters[name].kind != "input":
                arguments[name] = _convert_option(value)
            elif parameters[name].is_list and isinstance(value, list | tuple):
                arguments[name] = [convert_input(name, item) for item in value]
            else:
                arguments[name] = convert_input(name, value)
        except (TypeError, ValueError) as error:
            raise create_error("Argument", f"`{name}`: {error}", name) from error
    return list(arguments.items()), labels[0] if labels else InputLabels()


def _convert_option(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Mapping):
        return [f"{key}={_join_items(_convert_option(items))}" for key, items in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, bytes | pd.DataFrame):
        return [_convert_option(item) for item in value]
    raise TypeError(
        f"expected a string, a number, a Boolean or a list, found {type(value).__name__}"
    )


def _join_items(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
