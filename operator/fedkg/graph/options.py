"""How one member's file is read. Private to that member."""

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class ReadOptions(BaseModel):
    """Known layouts need none of this. A column is named by its header, or by its number from 1."""

    model_config = ConfigDict(frozen=True, extra="forbid", alias_generator=to_camel, populate_by_name=True)

    head: str | None = Field(default=None, description="Column where a link starts, or of the item's id.")
    relation: str | None = Field(default=None, description="Column that names each link's relation.")
    tail: str | None = Field(default=None, description="Column where a link ends, with one link per row.")
    links: list[str] = Field(
        default=[], description="Columns that list an item's links, with one item per row."
    )
    label: str | None = Field(default=None, description="Column of the names to show in place of ids.")
    sheet: str | None = Field(default=None, description="The one sheet of a workbook to read.")
    encoding: str | None = Field(default=None, description="Encoding of a text file, such as gbk.")
    rename: dict[str, str] = Field(
        default={}, description="The federation's name for each of the file's own relation names."
    )
    reverse: list[str] = Field(
        default=[], description="The file's own relations that point the other way from the federation's."
    )
