import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.model import file
from fedkg.model.blueprint import Blueprint, ModelSettings
from fedkg.model.file import Model

BLUEPRINT = Blueprint(("先修", "b"), ModelSettings(width=8), acyclic=frozenset({"b", "先修"}))
CONTENT = Model(BLUEPRINT, BLUEPRINT.initial_weights(0), ("x", "y")).to_bytes()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "model.safetensors"


def test_a_model_comes_back_whole(path):
    path.write_bytes(CONTENT)
    loaded = Model.load(path)
    assert (loaded.blueprint, loaded.entities, loaded.to_bytes()) == (BLUEPRINT, ("x", "y"), CONTENT)


@given(st.integers(0, len(CONTENT) - 1), st.integers(1, 255), st.booleans())
def test_a_changed_byte_or_a_cut_never_yields_another_model(path, at, change, cut):
    path.write_bytes(CONTENT[:at] + (b"" if cut else bytes([CONTENT[at] ^ change]) + CONTENT[at + 1 :]))
    try:
        assert Model.load(path).to_bytes() == CONTENT
    except InputError as error:
        assert str(path) in str(error)


def test_a_pickle_is_refused(path):
    path.write_bytes(pickle.dumps({"weights": 1}))
    with pytest.raises(InputError, match="damaged"):
        Model.load(path)


def test_a_newer_format_is_named(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(file, "FORMAT", 3)
        Model(BLUEPRINT, BLUEPRINT.initial_weights(0)).save(path)
    with pytest.raises(InputError, match="format 3 is newer"):
        Model.load(path)
