"""The accounting, across restarts, edits and crashes."""

import json
import shutil
import sys
from dataclasses import replace

import pytest
from pydantic import ValidationError

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Renaming, Triple, ends_of
from fedkg.manifest.document import read_document
from fedkg.manifest.member import MemberConfig, PrivacySettings
from fedkg.privacy.account import ACCOUNT_FILE, Account, spent_epsilon
from fedkg.privacy.draws import Draws
from tests.setups import NAMES, write_configs

GRAPH = Graph.of((f"topic {index}", "requires", f"topic {index + 1}") for index in range(40))
EDITED = Graph.of([*GRAPH.triples, ("topic 0", "requires", "topic 9")])


@pytest.fixture
def config(tmp_path):
    return read_document(write_configs(tmp_path, NAMES)["north"], MemberConfig)


def start(config, graph=GRAPH, epsilon=2, budget=None, key=b"key"):
    privacy = PrivacySettings(epsilon=epsilon, budget=budget)
    return Draws(config.model_copy(update={"privacy": privacy}), graph, ["requires"], key)


def test_nothing_is_spent_until_a_graph_is_needed(config):
    start(config)
    assert spent_epsilon(config.private) == 0


def test_a_restart_spends_nothing_even_with_another_secret(config):
    first = start(config, budget=10).noisy_graph()
    assert start(config, budget=10, key=b"other").noisy_graph() == first != GRAPH
    assert spent_epsilon(config.private) == 2


def test_changes_are_paid_for_until_the_budget_is_spent(config, caplog):
    changes = [(GRAPH, 0.1), (EDITED, 0.1), (GRAPH, 0.1), (GRAPH, 0.4)]
    drawn = [start(config, graph, epsilon, budget=0.7).noisy_graph() for graph, epsilon in changes]
    assert len({each.triples for each in drawn}) == 4
    assert "keep to the last" not in caplog.text
    assert start(config, EDITED, 0.1, budget=0.7).noisy_graph() == drawn[-1]
    assert "keep to the last" in caplog.text
    assert spent_epsilon(config.private) == 0.7


def test_with_no_budget_one_graph_is_drawn_and_a_lower_budget_is_refused(config):
    first = start(config, epsilon=7 / 3).noisy_graph()
    assert start(config, EDITED, epsilon=7 / 3).noisy_graph() == first
    with pytest.raises(InputError, match="spent already"):
        start(config, epsilon=1)


def test_a_crash_after_the_draw_is_counted_once(config, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Account, "noisy_graph", lambda _: 1 / 0)
        start(config, budget=10).noisy_graph()
    assert spent_epsilon(config.private) == 2
    start(config, budget=10).noisy_graph()
    assert spent_epsilon(config.private) == 2


def test_noise_is_never_shared_between_graphs_or_secrets(config):
    def afresh(graph, key=b"key"):
        shutil.rmtree(config.private, ignore_errors=True)
        return set(start(config, graph, key=key).noisy_graph().triples)

    assert afresh(GRAPH) == afresh(GRAPH)
    assert len(afresh(GRAPH) ^ afresh(EDITED)) > 200
    assert len(afresh(GRAPH) ^ afresh(GRAPH, b"other")) > 200


def test_only_entities_and_labels_pass_unchanged(config):
    graph = replace(
        Graph.of([*GRAPH.triples, ("topic 0", "our own", "annex")]),
        valid=(Triple("topic 3", "requires", "stranger"),),
        unlinked=("island",),
        labels={"annex": "The annex"},
        renamings=(Renaming("needs", "requires", False),),
        notes=("skipped 1",),
    )
    noisy = start(config, graph, epsilon=12).noisy_graph()
    assert {*ends_of(noisy.triples), *noisy.unlinked} == {*ends_of(GRAPH.triples), "annex", "island"}
    assert (noisy.relations, noisy.labels) == (("requires",), graph.labels)
    assert noisy.valid == noisy.renamings == noisy.notes == ()


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format": 1, "eps', "damaged"), (json.dumps({"format": 2}), "newer")]
)
def test_an_unreadable_account_is_never_started_afresh(config, content, cause):
    config.private.mkdir(parents=True)
    (config.private / ACCOUNT_FILE).write_text(content)
    with pytest.raises(InputError, match=cause):
        start(config)
    assert (config.private / ACCOUNT_FILE).read_text() == content


@pytest.mark.parametrize(
    "settings", [{}, {"epsilon": 0}, {"epsilon": "nan"}, {"epsilon": 50}, {"epsilon": 2, "budget": 1}]
)
def test_meaningless_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        PrivacySettings(**settings)


def test_a_missing_opendp_is_found_before_any_round(config, monkeypatch):
    monkeypatch.setitem(sys.modules, "opendp", None)
    with pytest.raises(InputError, match="pip install 'opendp"):
        start(config)
