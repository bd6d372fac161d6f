"""Run a sentence encoder quickly, and so that a text's vector depends on that text alone."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.utils import logging

from fedkg.errors import InputError
from fedkg.model.network.compiled import Floats
from fedkg.model.network.quantised import QuantisedLinear

_TOKENS_AT_ONCE = 512
# Far more than a token ever covers. It spares the tokenizer the rest of a very long text.
_CHARACTERS_PER_TOKEN = 32
_MEAN, _FIRST_TOKEN = ("mean", "mean_tokens"), ("cls", "cls_token")


class Transformer:
    def __init__(self, folder: Path) -> None:
        self._pooling = _pooling(folder)
        options = json.loads((folder / "sentence_bert_config.json").read_bytes())
        self._lower_case = options.get("do_lower_case", False)
        self._most_tokens = options.get("max_seq_length") or 128
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._most_tokens)
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        self._model, loading = AutoModel.from_pretrained(
            folder,
            local_files_only=True,
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.float32,
            output_loading_info=True,
        )
        # The library fills what is missing with random weights. Only the pooler's output is unused.
        if missing := [name for name in loading["missing_keys"] if not name.startswith("pooler.")]:
            raise ValueError(f"model.safetensors lacks {min(missing)}.")
        for name, module in list(self._model.named_modules()):
            if isinstance(module, torch.nn.Linear):
                self._model.set_submodule(name, QuantisedLinear(module))

    def encode(self, texts: Sequence[str]) -> Iterator[dict[str, Floats]]:
        """Yields a batch of vectors at a time."""
        # Only texts of one length share a batch: padding would cost time, and change the rounding.
        by_length = defaultdict(list)
        for text in texts:
            tokens = np.array(self._tokens(text))
            by_length[len(tokens)].append((text, tokens))
        for length, alike in by_length.items():
            size = max(1, _TOKENS_AT_ONCE // length)
            for start in range(0, len(alike), size):
                batch, rows = zip(*alike[start : start + size], strict=True)
                yield dict(zip(batch, self._run(torch.from_numpy(np.stack(rows))), strict=True))

    def _tokens(self, text: str) -> list[int]:
        text = text.strip()[: self._most_tokens * _CHARACTERS_PER_TOKEN].encode(errors="replace").decode()
        return list(self._tokenizer.encode(text.lower() if self._lower_case else text).ids) or [0]

    @torch.inference_mode()
    def _run(self, tokens: torch.Tensor) -> Floats:
        states = self._model(input_ids=tokens).last_hidden_state.numpy()
        pooled = states.mean(axis=1) if self._pooling in _MEAN else states[:, 0]
        return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True), np.float32)


@lru_cache(maxsize=1)
def load(folder: Path) -> Transformer:
    try:
        return Transformer(folder)
    except Exception as error:  # The tokenizer raises nothing more particular.
        raise InputError(
            f"Cannot use the sentence encoder in {folder}: {error}\nIf its files are damaged, delete them "
            "and download them again. Otherwise name another `encoder` in the terms."
        ) from error


def _pooling(folder: Path) -> str:
    modules = [part["type"].rpartition(".")[2] for part in json.loads((folder / "modules.json").read_bytes())]
    options = json.loads((folder / "1_Pooling/config.json").read_bytes())
    # Older files have a flag for each mode, and newer ones name it.
    flags = [key.removeprefix("pooling_mode_") for key in options if "pooling_mode_" in key and options[key]]
    modes: list[str] = flags or [str(options.get("pooling_mode"))]
    others = [module for module in modules if module not in ("Transformer", "Pooling", "Normalize")]
    if others or len(modes) != 1 or modes[0] not in _MEAN + _FIRST_TOKEN:
        raise ValueError(
            f"it pools with {' and '.join(modes + others)}, and fedkg takes only the mean or the first token."
        )
    return modes[0]
