"""What the model reads of texts, types and levels, with the real encoder."""

import random
from dataclasses import replace

import numpy as np
import pytest

from fedkg import api
from fedkg.graph.core import Graph, Item, Triple
from fedkg.model.blueprint import ModelSettings
from fedkg.model.network import meaning
from fedkg.model.network.items import Items
from fedkg.model.network.meaning import Meaning, nearest_vectors
from fedkg.progress import silent

NO_ENCODER = ModelSettings(encoder="none")
TOPICS = ["Neural networks", "Transformation method", "Photosynthesis", "The French Revolution", "Fractions"]


def test_a_description_tells_what_a_misleading_name_means():
    def nearest_to_transformers(items):
        entities = ["Transformers", *TOPICS]
        read = Items(Graph((), items=items), entities, ModelSettings(), silent)
        vectors = read.in_context(np.zeros((0, 3), np.int64))[:, 0]
        return TOPICS[(vectors[1:] @ vectors[0]).argmax()]

    described = Item("A deep learning architecture with layers of neurons and attention.")
    assert nearest_to_transformers({}) == "Transformation method"
    assert nearest_to_transformers({"Transformers": described}) == "Neural networks"


def test_an_id_is_given_no_meaning():
    found = Meaning(["00260881", "/m/027rn", *TOPICS, "Decimals and fractions"], ModelSettings(), silent)
    assert not found.topic_codes[:2].any()
    assert found.topic_codes[2:].any(axis=1).all()
    assert min(*found.nearest()[0], *found.nearest()[1]) >= 2


def test_a_topic_has_the_same_code_at_every_member():
    ours, theirs = (Meaning(texts, ModelSettings(), silent) for texts in (TOPICS, ["Optics", TOPICS[0]]))
    np.testing.assert_allclose(ours.topic_codes[0], theirs.topic_codes[1], atol=1e-5)
    assert ours.topic_codes[0] @ theirs.topic_codes[0] < 0.5


def test_only_the_order_and_spacing_of_levels_count():
    def features(levels):
        graph = Graph((), items={name: Item(level=level) for name, level in zip("abc", levels, strict=True)})
        return Items(graph, list("abc"), NO_ENCODER, silent).features

    np.testing.assert_allclose(features([1, 2, 4]), features([2021, 2022, 2024]), atol=1e-6)
    assert not np.allclose(features([1, 2, 4]), features([4, 2, 1]))


def test_levels_give_away_links_that_nothing_else_does():
    rng = random.Random(0)
    levels = {str(number): rng.randrange(12) for number in range(120)}
    possible = [Triple(a, "leads_to", b) for a in levels for b in levels if levels[b] == levels[a] + 1]
    links = rng.sample(possible, 160)
    bare = replace(Graph.of(links[40:]), unlinked=tuple(levels))
    levelled = replace(bare, items={name: Item(level=level) for name, level in levels.items()})
    without, with_levels = (
        api.evaluate(graph, api.train(graph, settings=NO_ENCODER), links[:40]).links.hits_at_10
        for graph in (bare, levelled)
    )
    assert with_levels > without + 0.15


def test_a_large_graph_finds_most_neighbours_without_a_table_of_all_pairs(monkeypatch):
    rng = np.random.default_rng(0)
    vectors = np.repeat(rng.standard_normal((100, 24)), 8, axis=0) + 0.2 * rng.standard_normal((800, 24))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    exact = nearest_vectors(vectors)[0][:, :5]
    monkeypatch.setattr(meaning, "LEAF", 100)
    found, cosines = nearest_vectors(vectors)
    assert np.mean([np.isin(a, b[:5]).mean() for a, b in zip(exact, found, strict=True)]) > 0.9
    assert (found != np.arange(800)[:, None]).all()
    np.testing.assert_allclose(cosines[:, 0], (vectors * vectors[found[:, 0]]).sum(axis=1), atol=1e-5)


def test_content_cannot_be_shared_without_an_encoder():
    with pytest.raises(ValueError, match="needs version 2 and an encoder"):
        ModelSettings(sharing="content", encoder="none")
