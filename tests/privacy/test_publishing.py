"""Members that publish under differential privacy."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import yaml

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.ledger.reading import read_round
from fedkg.manifest.document import read_document
from fedkg.manifest.member import MemberConfig, PrivacySettings
from fedkg.manifest.terms import from_terms
from fedkg.member.decide import Task
from fedkg.member.runner import Runner
from fedkg.model.interface import Turn
from fedkg.monitoring.monitor import Monitor
from fedkg.monitoring.runner import MeasuredRunner
from fedkg.privacy.account import ACCOUNT_FILE, read_account, spent_epsilon
from fedkg.simulate.run import simulate
from tests.cli.test_federation import fedkg
from tests.doubles import QuickLearner
from tests.kube.fake import MEMBERS, School
from tests.monitoring.scraping import scrape
from tests.setups import ENTITY, NAMES, Members, write_members


def switch_on(members, **privacy):
    path = members.folder / "north.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | {"privacy": privacy}))
    members.configs["north"] = read_document(path, MemberConfig)
    monitor = Monitor("schools", members.configs["north"])
    members.runners["north"] = MeasuredRunner(monitor, QuickLearner)
    return monitor


def test_given_the_noisy_graph_nothing_published_depends_on_the_real_one(tmp_path):
    members = Members(tmp_path)
    start = from_terms(members.terms).blueprint().initial_weights(0)

    def learner(graph, folder, privacy):
        update = {"private": tmp_path / folder, "secret": tmp_path / "secret", "privacy": privacy}
        runner = Runner(members.configs["north"].model_copy(update=update))
        runner.graph = graph
        return runner.learner(members.terms)

    def published(learner):
        updates = [learner.train(start, Turn(number)) for number in (2, 3)]
        scores = learner.score(start, {"a": updates[0].weights, "b": updates[1].weights})
        return [(each.weights, each.samples) for each in updates], scores

    chain = Graph.of((f"topic {index}", "requires", f"topic {index + 1}") for index in range(30))
    other = Graph.of((f"topic {index}", "requires", f"topic {index // 3}") for index in range(50))
    other = replace(other, valid=chain.triples[:5])
    privacy = PrivacySettings(epsilon=4)
    first = published(learner(chain, "first", privacy))
    # This also leaves parameters learned from the real graph in the folder.
    learner(other, "second", None).train(start, Turn())
    shutil.copy(tmp_path / "first" / ACCOUNT_FILE, tmp_path / "second")
    np.testing.assert_equal(published(learner(other, "second", privacy)), first)
    unprotected = learner(other, "third", None).train(start, Turn(2))
    assert not np.array_equal(unprotected.weights["path.value"], first[0][0][0]["path.value"])


def test_rounds_use_the_noisy_graph_and_completion_the_real_one(tmp_path):
    members = Members(tmp_path, maxRounds=1)
    monitor = switch_on(members, epsilon=0.5, budget=2)
    north = members.play_until("finished").runners["north"]
    noisy = read_account(north.config.private).noisy_graph()
    stated = read_round(members.ledger, 1)["stated_samples"]["north"]
    assert stated == len(noisy.triples) != len(north.graph.triples)
    assert scrape(monitor.exporter, "privacy_spent_epsilon") == {"": 0.5}
    assert "epsilon 0.5 spent, of a budget of 2." in fedkg("status", tmp_path / "north.yaml")
    assert "privacy is off" in fedkg("status", tmp_path / "south.yaml")

    north = Runner(north.config, QuickLearner)
    north.graph = Graph.of([(f"{ENTITY} new", "requires", f"{ENTITY} 0")])
    north.perform(Task("complete", 0, 1, 1))
    assert f"{ENTITY} new" in (tmp_path / "north" / "suggestions.csv").read_text()
    assert spent_epsilon(north.config.private) == 0.5


def test_privacy_switched_on_late_claims_no_bound(tmp_path):
    members = Members(tmp_path).play_until("train", 2)
    monitor = switch_on(members, epsilon=3)
    members.play_until("score", 2)
    assert scrape(monitor.exporter, "privacy_spent_epsilon") == {"": np.inf}
    assert "no bound holds" in fedkg("status", tmp_path / "north.yaml")


def test_a_member_that_lost_its_account_draws_again_only_once_the_loss_is_counted(tmp_path):
    members = Members(tmp_path)
    switch_on(members, epsilon=3)
    private = members.play_until("train", 2).configs["north"].private

    def train_with(**privacy):
        switch_on(members, epsilon=3, **privacy)
        members.runners["north"].learner(members.terms)
        members.turn("north")

    shutil.rmtree(private)
    with pytest.raises(InputError, match=r"north published in round 1.*throughRound: 1, epsilons: \[3\]"):
        train_with()
    assert "the spent budget is unknown" in fedkg("status", tmp_path / "north.yaml")
    lost = {"throughRound": 1, "epsilons": [3]}
    with pytest.raises(InputError, match=r"set privacy\.budget to at least 6"):
        train_with(lost=lost)
    train_with(lost=lost, budget=6)
    assert "epsilon 6 spent, of a budget of 6." in fedkg("status", tmp_path / "north.yaml")

    shutil.rmtree(private)
    with pytest.raises(InputError, match="north published in round 2"):
        train_with(lost=lost, budget=6)


def test_the_federation_resource_shows_the_budget(tmp_path):
    school = School(tmp_path, MEMBERS[0])
    school.config = school.config.model_copy(update={"privacy": PrivacySettings(epsilon=6, budget=12)})
    school.restart()
    school.apply_terms()
    for _ in range(2):
        school.reconcile()
    assert school.status()["epsilonBudget"] == 12


def test_a_simulation_applies_epsilon_to_every_member(tmp_path):
    members, out = write_members(tmp_path / "members", NAMES), tmp_path / "out"
    simulate(members, out, workers=1, make_learner=QuickLearner, epsilon=3)
    assert [spent_epsilon(out / name / "private") for name in NAMES] == [3] * len(NAMES)
    with pytest.raises(InputError, match="another run"):
        simulate(members, out, workers=1, make_learner=QuickLearner)


@pytest.mark.parametrize(("epsilon", "cure"), [("nan", "give a number"), (1, "lowest workable epsilon")])
def test_a_simulation_refuses_before_it_writes(tmp_path, epsilon, cure):
    members = write_members(tmp_path / "members", NAMES)
    (members / "large.tsv").write_text("".join(f"a{index}\trequires\tb{index}\n" for index in range(1000)))
    with pytest.raises(InputError, match=cure):
        fedkg("simulate", members, "--out", tmp_path / "out", "--epsilon", epsilon)
    assert not (tmp_path / "out").exists()
