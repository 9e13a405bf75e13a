"""The exceptions and the warning category."""


class OrdinateError(Exception):
    """The base class of the package's exceptions."""

    argument: str | None = None
    """The name of the argument at fault, if it is known."""


class ArgumentError(OrdinateError, ValueError):
    """An argument is invalid, whatever the data."""


class DataError(OrdinateError, ValueError):
    """The data do not suit the analysis."""


class FileError(OrdinateError, OSError):
    """A file or result directory could not be read or written."""


class InsufficientMemoryError(OrdinateError, MemoryError):
    """The job needs more memory than is available."""


class InternalError(OrdinateError, RuntimeError):
    """The library panicked, or could not start its threads."""


class OrdinateWarning(UserWarning):
    """A condition that qualifies a result."""

    code: str = ""
    """The `code` of the warning in `Result.fields["warnings"]`."""


_CLASSES: dict[str, type[OrdinateError]] = {
    "Argument": ArgumentError,
    "Data": DataError,
    "File": FileError,
    "Memory": InsufficientMemoryError,
}


def create_error(kind: str, message: str, argument: str | None) -> OrdinateError:
    """Create the exception for an error of the extension module."""
    error = _CLASSES.get(kind, InternalError)(message)
    error.argument = argument
    return error
