"""Fixtures that tests of several packages share."""

import shutil

import pytest

from fedkg import api
from fedkg.simulate.run import simulate
from tests.doubles import QuickLearner
from tests.model.graphs import curriculum, without
from tests.setups import MEMBERS, write_members


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """A simulation that has converged, for tests that only read it."""
    folder = tmp_path_factory.mktemp("finished")
    members = write_members(folder / "members", MEMBERS)
    return members, folder / "out", simulate(members, folder / "out", 7, workers=2, make_learner=QuickLearner)


@pytest.fixture
def out(finished_run, tmp_path):
    """A copy of the finished simulation's folder."""
    return shutil.copytree(finished_run[1], tmp_path / "out")


@pytest.fixture(scope="session")
def gappy():
    return without(curriculum(), every=11)


@pytest.fixture(scope="session")
def model(gappy):
    return api.train(gappy[0])
