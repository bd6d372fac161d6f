"""How one member's file is read. Private to that member."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from fedkg.errors import InputError
from fedkg.graph import limits

MAPPING_FILE = "mapping.yaml"
NO_COLUMN = "none"


class ReadOptions(BaseModel):
    """Most files need none of this. A column is named by its header, or by its number from 1."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=to_camel,
        populate_by_name=True,
        coerce_numbers_to_str=True,
    )

    head: str | None = Field(
        default=None, description="Column where a link starts, or of the item's id. A+B is an id in two."
    )
    relation: str | None = Field(default=None, description="Column that names each link's relation.")
    tail: str | None = Field(default=None, description="Column where a link ends, with one link per row.")
    relation_name: str | None = Field(default=None, description="The relation of links that name none.")
    only: str | None = Field(default=None, description="Column of 0 and 1 that says which rows are links.")
    links: list[str] = Field(
        default=[], description="Columns that list an item's links, with one item per row."
    )
    outline: list[str] = Field(default=[], description="The columns of an outline, from the top down.")
    label: str | None = Field(default=None, description="Column of the names to show in place of ids.")
    description: str | None = Field(default=None, description="Column of the items' descriptions, or none.")
    type: str | None = Field(default=None, description="Column of the items' types, or none.")
    level: str | None = Field(default=None, description="Column of grades, ages, years or terms, or none.")
    sheet: str | None = Field(default=None, description="The one sheet of a workbook to read.")
    encoding: str | None = Field(default=None, description="Encoding of a text file, such as gbk.")
    rename: dict[str, str] = Field(
        default={}, description="The federation's name for each of the file's own relation names."
    )
    reverse: list[str] = Field(
        default=[], description="The file's own relations that point the other way from the federation's."
    )

    def over(self, other: "ReadOptions") -> "ReadOptions":
        """These options, and `other` where they say nothing."""
        given = self.model_dump(exclude_defaults=True)
        return other.model_copy(update={**given, "rename": other.rename | self.rename})

    def as_flags(self) -> str:
        words = []
        for name, given in self.model_dump(exclude_defaults=True).items():
            values = map("=".join, given.items()) if isinstance(given, dict) else given
            for value in [given] if isinstance(given, str) else values:
                words += [f"--{name.replace('_', '-')}", value]
        return shlex.join(words)

    def as_yaml(self) -> str:
        return json.dumps(self.model_dump(exclude_defaults=True, by_alias=True), ensure_ascii=False)


class Unclear(InputError):
    """No reading of a table is sure. `proposals` are mappings that its values support, yet to be tried."""

    def __init__(self, message: str, proposals: Sequence[ReadOptions] = ()) -> None:
        super().__init__(message)
        self.proposals = proposals


def mapping_file(graph: Path) -> Path:
    """Where a GRAPH's mapping is kept, for every command to find."""
    return graph / MAPPING_FILE if graph.is_dir() else graph.with_name(f"{graph.stem}.{MAPPING_FILE}")


def saved_options(graph: Path) -> ReadOptions:
    file = mapping_file(graph)
    if not file.is_file():
        return ReadOptions()
    try:
        return ReadOptions.model_validate(yaml.safe_load(limits.read_bytes(file, limits.MEGABYTE)) or {})
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{file}: not valid YAML. Correct it.\n{error}") from error
    except ValidationError as error:
        faults = (f"  {'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise InputError("\n".join([f"{file}: correct these keys.", *faults])) from error
