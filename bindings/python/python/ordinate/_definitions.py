"""The signatures and docstrings of the commands, from the definitions in the extension module."""

import inspect
import json
import textwrap
from dataclasses import dataclass, replace

from ordinate import _native

_RETURN_TYPES = {
    "read": "Dataset",
    "transform": "Dataset",
    "dist": "Dataset",
    "plot": "Figure",
    "report": "Report",
}
_ITEM_TYPES = {
    "input": "Input",
    "flag": "bool",
    "boolean": "bool",
    "integer": "int",
    "number": "float",
    "text": "str",
}
_PROGRESS_HELP = (
    "Whether to show progress, or a function of the stage, its completed fraction and the stress "
    "[default: shown in a terminal or a notebook]"
)


@dataclass(frozen=True)
class Parameter:
    """One parameter of a command."""

    name: str
    help: str
    kind: str
    form: str
    choices: list[str]
    default: str | None
    is_positional: bool
    is_required: bool
    is_list: bool
    is_value_optional: bool

    def format_annotation(self) -> str:
        """Format the type of the argument."""
        types = [_ITEM_TYPES[self.kind]]
        if self.kind == "text":
            alternatives = [*self.choices, *self.form.split("|")]
            if any(text.isdigit() or text in ("N", "LENGTH", "SIZE") for text in alternatives):
                types.append("float")
            if "=" in self.form:
                types.append("Mapping[str, object]")
            if self.form in ("LIST", "A,B|all"):
                types.append("Sequence[str | int | Sequence[int]]")
            elif self.is_list or "," in self.form:
                types.append("Sequence[str]")
        elif self.is_list:
            types.append(f"Sequence[{types[0]}]")
        if self.is_value_optional:
            types.append("bool")
        if self.parse_default() is None:
            types.append("None")
        return " | ".join(types)

    def parse_default(self) -> object:
        """Return the default of the signature."""
        if self.is_required:
            return inspect.Parameter.empty
        if self.default is None:
            return False if self.kind == "flag" else None
        return {"integer": int, "number": float}.get(self.kind, str)(self.default)

    def format_help(self) -> str:
        """Format the description, with the valid values."""
        values = self.choices or (self.form.split("|") if "|" in self.form else [])
        return self.help + (f". Values: {', '.join(values)}" if values else "")


@dataclass(frozen=True)
class Command:
    """A function of the package, which runs the command `command_name`."""

    name: str
    command_name: str
    help: str
    parameters: tuple[Parameter, ...]

    def create_signature(self) -> inspect.Signature:
        """Create the signature: inputs by position, and everything else by keyword."""
        kinds = {
            True: inspect.Parameter.POSITIONAL_OR_KEYWORD,
            False: inspect.Parameter.KEYWORD_ONLY,
        }
        parameters = [
            inspect.Parameter(
                p.name,
                kinds[p.is_positional],
                default=p.parse_default(),
                annotation=p.format_annotation(),
            )
            for p in self.parameters
        ]
        annotation = "bool | ProgressCallback | None"
        parameters.append(
            inspect.Parameter("progress", kinds[False], default=None, annotation=annotation)
        )
        return inspect.Signature(
            parameters, return_annotation=_RETURN_TYPES.get(self.name, "Result")
        )

    def format_docstring(self) -> str:
        """Format the documentation in NumPy's style."""
        entries = [(p.name, p.format_help()) for p in self.parameters] + [
            ("progress", _PROGRESS_HELP)
        ]
        lines = [f"{name}\n{_wrap_help(text)}" for name, text in entries]
        return "\n".join([f"{self.help}.\n\nParameters\n----------", *lines])


def _wrap_help(text: str) -> str:
    # Most descriptions are short, and wrapping all of them would slow the import.
    if len(text) < 90:
        return f"    {text}."
    return textwrap.fill(f"{text}.", 96, initial_indent="    ", subsequent_indent="    ")


def list_commands() -> list[Command]:
    """List the commands of the library, and `read`."""
    commands = []
    for entry in json.loads(_native.describe_commands()):
        parameters = tuple(
            Parameter(**fields | {"name": _native.format_name(fields["name"])})
            for fields in entry["parameters"]
        )
        commands.append(Command(entry["name"], entry["name"], entry["help"], parameters))
    # A description holds the data as they were read.
    describe = next(command for command in commands if command.name == "describe")
    return [*commands, replace(describe, name="read", help="Read a table or distance file")]
