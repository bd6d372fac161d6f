"""Where the sentence encoder's files are: in a member's own copy, or downloaded once from Hugging Face."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any

from fedkg.errors import FedkgError, InputError
from fedkg.model.blueprint import ENCODER, ENCODER_REVISION, ModelSettings
from fedkg.progress import Progress, silent

# All that is ever downloaded or read: no code and no pickle. The weights come last, being the largest.
FILES = (
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config.json",
    "tokenizer.json",
    "model.safetensors",
)
# The SHA-256 of those files, one after another.
_DIGESTS = {(ENCODER, ENCODER_REVISION): "4ead10808678a731dd63e23cd7e2a3cfb73aba74315db3d81207006f99fbe328"}


def identity(settings: ModelSettings, progress: Progress) -> str:
    """Differs between any two encoders that may give different vectors."""
    name, revision = settings.encoder, settings.encoder_revision
    if (name, revision) in _DIGESTS:
        return f"{name} {revision}"
    if copy := _copy():
        return f"{name} {revision} {copy}"
    # A branch may move. The folder of a download is named after its commit.
    return f"{name} {revision if _is_commit(revision) else fetch(settings, progress).name}"


def fetch(settings: ModelSettings, progress: Progress = silent) -> Path:
    """The folder that holds the encoder. The network is used only for files that are not on this machine."""
    if copy := _copy():
        _check(copy, settings)
        return copy
    return [_download(file, settings, progress) for file in FILES][-1].parent


def _is_commit(revision: str) -> bool:
    return re.fullmatch("[0-9a-f]{40}", revision) is not None


def _copy() -> Path | None:
    folder = os.environ.get("FEDKG_ENCODER")
    return Path(folder).expanduser().resolve() if folder else None


def _how_to_copy(settings: ModelSettings) -> str:
    return (
        f"run `hf download {settings.encoder} {' '.join(FILES)} --revision {settings.encoder_revision} "
        "--local-dir FOLDER` on a machine with internet access, and set FEDKG_ENCODER to a copy of FOLDER"
    )


def _check(copy: Path, settings: ModelSettings) -> None:
    name, revision = settings.encoder, settings.encoder_revision
    if missing := [file for file in FILES if not (copy / file).is_file()]:
        problem = f"has no {', '.join(missing)}"
    elif _is_other_model(copy, name, revision):
        problem = f"is damaged, or is another model than {name} at {revision}"
    else:
        return
    raise InputError(f"FEDKG_ENCODER is {copy}, which {problem}. Unset it, or {_how_to_copy(settings)}.")


def _is_other_model(copy: Path, name: str, revision: str) -> bool:
    if expected := _DIGESTS.get((name, revision)):
        digest = hashlib.sha256()
        for file in FILES:
            with (copy / file).open("rb") as content:
                hashlib.file_digest(content, lambda: digest)
        return digest.hexdigest() != expected
    # `hf download` notes the commit of each file that it saves.
    note = copy / ".cache/huggingface/download/model.safetensors.metadata"
    return _is_commit(revision) and note.is_file() and not note.read_bytes().startswith(revision.encode())


def _download(file: str, settings: ModelSettings, progress: Progress) -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    constants.HF_HUB_DISABLE_TELEMETRY = True  # The variable of this name is read only on import.
    name, revision = settings.encoder, settings.encoder_revision
    try:
        if isinstance(path := try_to_load_from_cache(name, file, revision=revision), str):
            return Path(path)
        bar = None if progress is silent else _bar(progress)
        return Path(hf_hub_download(name, file, revision=revision, tqdm_class=bar))
    except Exception as error:  # The hub's, its HTTP client's and the disk's have no common base.
        cause = str(error).strip().partition("\n")[0]
        raise FedkgError(
            f"Cannot download {file} of the sentence encoder {name} at {revision}: {cause}\n"
            "Check `encoder` and `encoderRevision` in the terms, and that this machine can reach Hugging "
            f"Face. Otherwise {_how_to_copy(settings)}."
        ) from error


def _bar(progress: Progress) -> Any:
    """The hub's progress bar, drawn by `progress`."""
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), leave=False)

        def display(self, *_: object, **__: object) -> None:
            if megabytes := (self.total or 0) // 10**6:
                progress("Downloading the encoder, in MB", self.n // 10**6, megabytes)

    return Bar
