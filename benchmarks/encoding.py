"""The sentence encoder beside sentence-transformers in float32: the tables of docs/encoder.md."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.tables import print_table
from fedkg.graph.core import ends_of
from fedkg.graph.read import find_members, read_graph
from fedkg.model.blueprint import ModelSettings
from fedkg.model.network.encoder import cache_of, encode

COUNT = 10_000
CPUS = {
    "All of this CPU's": {},
    "AVX2 at most": {
        "ONEDNN_MAX_CPU_ISA": "AVX2",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        "ATEN_CPU_CAPABILITY": "avx2",
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "",
    },
}


def names_of(federation: Path) -> list[str]:
    graphs = map(read_graph, find_members(federation).values())
    names = sorted({name for graph in graphs for name in ends_of(graph.triples)})
    return np.random.default_rng(0).permutation(names)[:COUNT].tolist()


def run_one(encoder: str, federation: Path, out: Path) -> None:
    """In a process of its own, so that imports and loading count."""
    names, settings = names_of(federation), ModelSettings()
    if encoder == "fedkg":
        vectors = encode(names, settings)
    else:
        from sentence_transformers import SentenceTransformer

        peer = SentenceTransformer(settings.encoder, revision=settings.encoder_revision, device="cpu")
        vectors = peer.encode(names, normalize_embeddings=True)
    used = resource.getrusage(resource.RUSAGE_SELF)
    np.savez(out, vectors=vectors, seconds=used.ru_utime + used.ru_stime, gigabytes=used.ru_maxrss / 2**20)


def against_peer(federation: Path):
    for cpu, limits in CPUS.items():
        exact = None
        for encoder in ("sentence-transformers", "fedkg"):
            with tempfile.TemporaryDirectory() as folder:
                out = Path(folder, "out.npz")
                own = {"FEDKG_CACHE": folder, "OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
                command = [sys.executable, "-m", "benchmarks.encoding", federation, "--one", encoder, out]
                subprocess.run(command, env=os.environ | limits | own, check=True)
                result = dict(np.load(out))
            exact = result["vectors"] if exact is None else exact
            cosines = (exact * result["vectors"]).sum(axis=1)
            cost = f"{result['seconds']:.1f}", f"{result['gigabytes']:.2f}"
            yield cpu, encoder, len(exact), *cost, f"{cosines.mean():.4f}", f"{cosines.min():.4f}"


def from_cache():
    """Reading costs the same whatever the vectors are, so these are random."""
    settings, texts = ModelSettings(), [f"Topic {number}" for number in range(50_000)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FEDKG_CACHE"] = folder
        vectors = np.random.default_rng(0).random((len(texts), 384), np.float32)
        cache_of(settings).write(dict(zip(texts, vectors, strict=True)))
        for count in (200, 5_000, 50_000):
            started = time.process_time()
            encode(texts[:count], settings)
            yield count, time.process_time() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.encoding", description=__doc__)
    parser.add_argument("federation", type=Path, help="folder of graphs whose names are encoded")
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        run_one(arguments.one[0], arguments.federation, Path(arguments.one[1]))
    else:
        print_table("From a cache of 50,000", ("Texts", "CPU s"), from_cache())
        header = ("Instructions", "Encoder", "Names", "CPU s", "GB", "Mean cosine", "Least cosine")
        print_table("With nothing cached", header, against_peer(arguments.federation))
