"""The flags that say how a graph file is read, shared by every command that takes one."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from fedkg.errors import InputError
from fedkg.graph.options import ReadOptions

_VALUE_NAMES = {
    "relation_name": "NAME",
    "sheet": "NAME",
    "encoding": "NAME",
    "rename": "OWN=AGREED",
    "reverse": "OWN",
}


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `options: ReadOptions` parameter by one flag for each field."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {name: value for name in ReadOptions.model_fields if (value := arguments.pop(name))}
        given["rename"] = dict(map(_name_pair, given.get("rename", ())))
        command(**arguments, options=ReadOptions(**given))

    signature = inspect.signature(command)
    own = [parameter for parameter in signature.parameters.values() if parameter.name != "options"]
    flags = map(_flag, ReadOptions.model_fields)
    wrapper.__signature__ = signature.replace(parameters=[*own, *flags])  # type: ignore[attr-defined]
    return wrapper


def _flag(name: str) -> inspect.Parameter:
    field = ReadOptions.model_fields[name]
    option = typer.Option(
        f"--{name.replace('_', '-')}",
        help=field.description,
        metavar=_VALUE_NAMES.get(name, "COLUMN"),
        rich_help_panel="Reading the graph",
    )
    kind = str | None if field.default is None else list[str] | None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


def _name_pair(text: str) -> tuple[str, str]:
    own, _, agreed = text.rpartition("=")
    if not own or not agreed:
        raise InputError(f"--rename {text}: two names are needed, as in --rename Requires=prerequisite_of.")
    return own, agreed
