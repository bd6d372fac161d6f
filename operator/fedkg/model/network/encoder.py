"""What texts mean, as vectors from the sentence encoder that the terms name."""

from collections.abc import Sequence

import numpy as np

from fedkg.model.blueprint import ModelSettings
from fedkg.model.network.compiled import Floats
from fedkg.model.network.encoder_files import fetch, identity
from fedkg.model.network.vector_cache import VectorCache
from fedkg.progress import Progress, silent

# Raise this with any change to the vectors, so that cached ones are not mixed with new ones.
_RECIPE = 1
_STAGE = "Encoding texts"


def encode(texts: Sequence[str], settings: ModelSettings, progress: Progress = silent) -> Floats:
    """A row of unit length for each text. The encoder is loaded only for texts that are not cached."""
    if not texts:
        return np.zeros((0, 0), np.float32)
    cache = cache_of(settings, progress)
    distinct = list(dict.fromkeys(texts))
    vectors = cache.read(distinct)
    if new := [text for text in distinct if text not in vectors]:
        folder, done = fetch(settings, progress), 0
        progress(_STAGE, done, len(new))
        from fedkg.model.network.transformer import load

        for part in load(folder).encode(new):
            cache.write(part)
            vectors |= part
            done += len(part)
            progress(_STAGE, done, len(new))
    return np.array([vectors[text] for text in texts])


def cache_of(settings: ModelSettings, progress: Progress = silent) -> VectorCache:
    return VectorCache(f"{_RECIPE} {identity(settings, progress)}")
