import pytest

from fedkg import api
from tests.model.graphs import curriculum, without


@pytest.fixture(scope="session")
def gappy():
    return without(curriculum(), every=11)


@pytest.fixture(scope="session")
def model(gappy):
    return api.train(gappy[0])
