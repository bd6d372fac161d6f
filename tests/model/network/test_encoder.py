"""The real encoder, and a tiny one of the same form for what the real one cannot show."""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.model.blueprint import ModelSettings
from fedkg.model.network.encoder import encode
from fedkg.model.network.encoder_files import FILES, fetch
from fedkg.model.network.vector_cache import VectorCache

DEFAULT = ModelSettings()
TINY = ModelSettings(encoder="example/tiny", encoder_revision="a" * 40)
TEXTS = [
    "Pythagorean theorem",
    "勾股定理",
    "Photosynthesis",
    "光合作用",
    "Slope: rise over run",
    "Ratios",
    "",
]
VECTORS = dict(zip(TEXTS, np.random.default_rng(0).random((len(TEXTS), 384), np.float32), strict=True))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FEDKG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def tiny(tmp_path, cache):
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import BertConfig, BertModel

    folder = tmp_path / "tiny"
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=3, **sizes)).save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "a": 1, "b": 2}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "1_Pooling").mkdir()
    write_json(folder / "1_Pooling/config.json", {"pooling_mode_cls_token": True})
    write_json(folder / "modules.json", [{"type": "models.Transformer"}, {"type": "models.Pooling"}])
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": 8, "do_lower_case": True})
    return folder


def write_json(path, content):
    path.write_text(json.dumps(content))


def uncached(texts):
    from fedkg.model.network.transformer import load

    vectors = {text: vector for part in load(fetch(DEFAULT)).encode(texts) for text, vector in part.items()}
    return np.array([vectors[text] for text in texts])


def python(program, **environment):
    start = "from fedkg.model.blueprint import ModelSettings\n"
    command = [sys.executable, "-c", start + program]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_a_text_is_nearest_to_its_translation():
    vectors = encode(["Quadratic equations", "一元二次方程", "Photosynthesis", "光合作用"], DEFAULT)
    assert (vectors.shape, vectors.dtype) == ((4, 384), np.float32)
    assert list((vectors @ vectors.T - np.eye(4)).argmax(axis=1)) == [1, 0, 3, 2]


def test_vectors_agree_with_the_model_in_float32():
    from tokenizers import Tokenizer
    from transformers import AutoModel

    folder = fetch(DEFAULT)
    batch = Tokenizer.from_file(str(folder / "tokenizer.json")).encode_batch(TEXTS)
    mask = torch.tensor([each.attention_mask for each in batch])
    with torch.no_grad():
        states = AutoModel.from_pretrained(folder)(torch.tensor([each.ids for each in batch]), mask)[0]
    exact = torch.nn.functional.normalize((states * mask[..., None]).sum(dim=1)).numpy()
    assert (exact * encode(TEXTS, DEFAULT)).sum(axis=1).min() > 0.99


@settings(max_examples=10)
@given(st.lists(st.text(st.characters(), max_size=12) | st.sampled_from(TEXTS), min_size=1, max_size=6))
def test_any_text_has_a_unit_vector_that_depends_on_no_other_text(texts):
    together = uncached(texts + TEXTS)[: len(texts)]
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.array_equal(together, np.concatenate([uncached([text]) for text in texts]))


def test_the_number_of_threads_changes_no_bit():
    texts, threads = [*TEXTS, "A long description of a topic. " * 1000], torch.get_num_threads()
    expected = uncached(texts)
    torch.set_num_threads(threads + 2)
    try:
        assert np.array_equal(uncached(texts), expected)
    finally:
        torch.set_num_threads(threads)


def test_only_new_texts_are_encoded_and_a_warm_cache_changes_no_bit(cache):
    said = []
    encode(TEXTS[:3], DEFAULT)
    vectors = encode(TEXTS * 2, DEFAULT, lambda *report: said.append(report))
    assert said[-1][1:] == (len(TEXTS) - 3,) * 2
    assert np.array_equal(vectors, uncached(TEXTS * 2))
    assert len(encode([], DEFAULT)) == 0


def test_cached_texts_need_no_encoder(tmp_path):
    expected = encode(TEXTS, DEFAULT)
    result = python(
        "import sys; from fedkg.model.network.encoder import encode\n"
        f"print(encode({TEXTS!a}, ModelSettings()).tobytes().hex())\n"
        "print(*{'transformers', 'tokenizers', 'huggingface_hub'} & set(sys.modules))",
        FEDKG_ENCODER=str(tmp_path / "absent"),
    )
    assert result.stdout.split() == [expected.tobytes().hex()]


def test_the_cache_is_private_and_holds_no_text(cache):
    VectorCache("one").write(VECTORS)
    [file] = cache.rglob("*.sqlite")
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert [text for text in TEXTS if text and text.encode() in file.read_bytes()] == []
    assert list(VectorCache("one").read(TEXTS)) == TEXTS
    assert VectorCache("other").read(TEXTS) == {}


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 120) | st.integers(3900, 4096) | st.integers(0, 30_000), st.binary(min_size=1))
def test_a_damaged_cache_gives_no_wrong_vector(cache, at, noise):
    shutil.rmtree(cache, ignore_errors=True)
    VectorCache("one").write(VECTORS)
    [file] = cache.rglob("*.sqlite")
    content = file.read_bytes()
    file.write_bytes(content[:at] + noise + content[at + len(noise) :])
    assert all(np.array_equal(found, VECTORS[text]) for text, found in VectorCache("one").read(TEXTS).items())
    VectorCache("one").write(VECTORS)


def test_a_damaged_cache_is_rebuilt(cache):
    expected = encode(TEXTS, DEFAULT)
    [file] = cache.rglob("*.sqlite")
    file.write_bytes(b"not a database" * 100)
    assert np.array_equal(encode(TEXTS, DEFAULT), expected)
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("SELECT count(*) FROM vectors").fetchone() == (len(TEXTS),)


def test_a_cache_that_cannot_be_written_costs_only_time(cache):
    cache.write_text("a file, where a folder should be")
    assert np.array_equal(encode(TEXTS, DEFAULT), uncached(TEXTS))


def test_several_processes_fill_one_cache(cache):
    program = (
        "import numpy as np; from fedkg.model.network.vector_cache import VectorCache\n"
        "for n in range({}, 90, 3): VectorCache('one').write({{str(n): np.full(384, n, np.float32)}})"
    )
    with ThreadPoolExecutor() as pool:
        assert [run.stderr for run in pool.map(python, map(program.format, range(3)))] == [""] * 3
    found = VectorCache("one").read(list(map(str, range(90))))
    assert [vector[0] for vector in found.values()] == list(range(90))


def test_a_copy_is_taken_only_if_it_is_the_model_of_the_terms(tmp_path, monkeypatch):
    original, copy = fetch(DEFAULT), tmp_path / "copy"
    monkeypatch.setenv("FEDKG_ENCODER", str(copy))
    with pytest.raises(InputError, match=r"has no modules\.json.*hf download"):
        fetch(DEFAULT)
    shutil.copytree(original, copy, copy_function=os.symlink)
    assert fetch(DEFAULT) == copy
    (copy / "sentence_bert_config.json").unlink()
    write_json(copy / "sentence_bert_config.json", {"max_seq_length": 8})
    with pytest.raises(InputError, match="another model"):
        fetch(DEFAULT)


def test_a_copy_of_another_commit_is_refused(tiny, monkeypatch):
    monkeypatch.setenv("FEDKG_ENCODER", str(tiny))
    (notes := tiny / ".cache/huggingface/download").mkdir(parents=True)
    (notes / "model.safetensors.metadata").write_text(f"{TINY.encoder_revision}\netag\n0\n")
    assert fetch(TINY) == tiny
    with pytest.raises(InputError, match="another model"):
        fetch(TINY.model_copy(update={"encoder_revision": "b" * 40}))


def test_another_encoder_is_read_as_its_files_say(tiny, monkeypatch):
    from transformers import AutoModel

    monkeypatch.setenv("FEDKG_ENCODER", str(tiny))
    first_token = AutoModel.from_pretrained(tiny)(torch.tensor([[1, 2] * 4]))[0][0, 0].detach().numpy()
    long, blank = encode(["A B " * 9, " "], TINY)
    assert long @ first_token / np.linalg.norm(first_token) > 0.999
    assert np.linalg.norm(blank) == pytest.approx(1)


def test_a_cpu_without_integer_kernels_gives_the_same_vectors(tiny, monkeypatch):
    from fedkg.model.network import quantised, transformer

    [expected] = transformer.Transformer(tiny).encode(["a b a"])
    monkeypatch.setattr(quantised, "_INTEGER_KERNELS", False)
    [found] = transformer.Transformer(tiny).encode(["a b a"])
    assert np.allclose(found["a b a"], expected["a b a"], atol=1e-6)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("1_Pooling/config.json", {"pooling_mode_max_tokens": True}, "pools with max_tokens"),
        ("1_Pooling/config.json", {"pooling_mode": "lasttoken"}, "pools with lasttoken"),
        ("modules.json", [{"type": "models.Dense"}], "Dense"),
        ("config.json", {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "custom code"),
        ("config.json", {"model_type": "bert", "vocab_size": 3}, "Cannot use"),
        ("model.safetensors", "cut short", "damaged"),
        ("tokenizer.json", "cut short", "damaged"),
    ],
)
def test_an_encoder_that_cannot_be_used_is_an_error(tiny, monkeypatch, file, content, cause):
    monkeypatch.setenv("FEDKG_ENCODER", str(tiny))
    write_json(tiny / file, content)
    with pytest.raises(InputError, match=cause):
        encode(["a"], TINY)


def test_weights_that_are_missing_are_not_made_up(tiny, monkeypatch):
    monkeypatch.setenv("FEDKG_ENCODER", str(tiny))
    write_json(
        tiny / "config.json", json.loads((tiny / "config.json").read_text()) | {"num_hidden_layers": 2}
    )
    with pytest.raises(InputError, match="lacks"):
        encode(["a"], TINY)


@pytest.fixture
def hub(tiny, tmp_path):
    """Serves the tiny encoder, padded to 2 MB. Gives a client's environment, and each path with whether
    its request carried telemetry."""
    requests = []
    with (tiny / "model.safetensors").open("ab") as weights:
        weights.write(bytes(2 * 10**6))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, "torch" in self.headers["User-Agent"]))
            if not self.path.startswith(f"/{TINY.encoder}/resolve/"):
                return self.send_error(404)
            content = (tiny / self.path.split("/", 5)[-1]).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", TINY.encoder_revision)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return self.command == "GET" and self.wfile.write(content)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield client_of(server.server_port, tmp_path), requests
        server.shutdown()


def client_of(port, folder):
    return {
        "HF_ENDPOINT": f"http://127.0.0.1:{port}",
        "HF_HOME": str(folder / "hub"),
        "HF_HUB_CACHE": str(folder / "hub"),
        "HF_HUB_OFFLINE": "0",
        "HF_TOKEN": "",
        "FEDKG_ENCODER": "",
        "no_proxy": "127.0.0.1",
    }


def download(encoder, revision, environment):
    return python(
        "from fedkg.model.network.encoder_files import fetch\n"
        f"print(fetch(ModelSettings(encoder={encoder!r}, encoder_revision={revision!r}), print).name)",
        **environment,
    )


@pytest.mark.parametrize("revision", [TINY.encoder_revision, "main"])
def test_an_encoder_is_downloaded_once_with_progress(hub, revision):
    environment, requests = hub
    first = download(TINY.encoder, revision, environment)
    assert first.stdout.splitlines()[-2:] == ["Downloading the encoder, in MB 2 2", TINY.encoder_revision]
    assert first.stderr == ""
    assert set(requests) == {(f"/{TINY.encoder}/resolve/{revision}/{file}", False) for file in FILES}
    requests.clear()
    assert download(TINY.encoder, revision, environment).stdout.split() == [TINY.encoder_revision]
    assert requests == []


@pytest.mark.parametrize("offline", ["0", "1"])
def test_an_encoder_that_cannot_be_had_is_an_error_with_the_cure(hub, offline):
    said = download("example/absent", "main", hub[0] | {"HF_HUB_OFFLINE": offline}).stderr
    assert "FedkgError: Cannot download modules.json of the sentence encoder example/absent" in said
    assert "set FEDKG_ENCODER" in said
