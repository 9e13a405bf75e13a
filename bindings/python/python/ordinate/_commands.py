"""One function for each command. `generate_stubs.py` writes their stubs."""

from ordinate._calls import create_function
from ordinate._definitions import list_commands

_FUNCTIONS = {command.name: create_function(command) for command in list_commands()}
globals().update(_FUNCTIONS)
__all__ = sorted(_FUNCTIONS)  # noqa: PLE0605
