"""Read a YAML file into a checked model."""

from pathlib import Path
from typing import Annotated, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo
from pydantic.alias_generators import to_camel

from fedkg.errors import InputError

API_VERSION = "fedkg.io/v1alpha1"
MAX_BYTES = 1 << 20


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", alias_generator=to_camel, populate_by_name=True)


def _beside_document(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    return folder / path.expanduser()


LocalPath = Annotated[Path, AfterValidator(_beside_document)]
"""A path that, when relative, starts from the folder of the file that names it."""

Document = TypeVar("Document", bound=Section)


def read_document(path: Path, model: type[Document]) -> Document:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: over the limit of {MAX_BYTES} bytes. Is this the right file?")
        with path.open("rb") as file:
            return model.model_validate(yaml.safe_load(file), context=path.absolute().parent)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not one valid YAML document. Correct this: {error}") from error
    except ValidationError as error:
        raise InputError(f"{path}: correct these fields.\n{describe(error)}") from error


def describe(error: ValidationError) -> str:
    return "\n".join(
        f"  {'.'.join(map(str, fault['loc'])) or 'the document'}: {fault['msg']}" for fault in error.errors()
    )
