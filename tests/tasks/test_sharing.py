"""What an update teaches another member, under each setting of `sharing`."""

import random

from fedkg import api
from fedkg.graph.core import Graph, Triple
from fedkg.model.blueprint import Blueprint, ModelSettings
from fedkg.model.interface import Turn
from fedkg.tasks.learner import GraphLearner

TOPICS = [
    *("algebra", "volcanoes", "poetry", "football", "genetics", "banking", "opera", "sailing", "farming"),
    *("robots", "bridges", "grammar", "insects", "weather", "pottery", "medicine", "planets", "elections"),
    *("cooking", "castles", "rivers", "magnets", "cinema", "forests", "chess", "deserts", "trains", "dance"),
    *("crime", "prayer"),
]


def partners_mrr(sharing, folder):
    """The links are random, so only knowing the topics themselves finds those that the partner lacks."""
    rng = random.Random(0)
    pairs = rng.sample([(a, b) for a in TOPICS for b in TOPICS if a < b], 70)
    links = [Triple(head, "leads_to", tail) for head, tail in (rng.sample(pair, 2) for pair in pairs)]
    blueprint = Blueprint(("leads_to",), ModelSettings(sharing=sharing, local_epochs=8))
    teacher, weights = GraphLearner(Graph.of(links), blueprint, folder, 0), blueprint.initial_weights(0)
    for number in (1, 2):
        weights = teacher.train(weights, Turn(number)).weights
    return api.evaluate(Graph.of(links[20:]), api.Model(blueprint, weights), links[:20]).links.mrr


def test_content_carries_which_topics_link_and_patterns_do_not(tmp_path):
    assert partners_mrr("patterns", tmp_path / "a") < 0.3
    assert partners_mrr("content", tmp_path / "b") > 0.45
