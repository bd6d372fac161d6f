"""One network for the whole suite. Each test gets an empty ledger on it, under a new chaincode name."""

from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.fabric.federation import MEMBERS, Federation
from tests.servers.fastdfs import FastDFS
from tests.servers.institutions import Institutions
from tests.servers.processes import Processes


def pytest_addoption(parser):
    parser.addoption(
        "--members",
        type=Path,
        help="A folder of four graphs for the real model. Default: the bundled example.",
    )


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("servers")) as processes:
        yield processes


@pytest.fixture(scope="session")
def started_institutions(servers):
    institutions = Institutions(servers, MEMBERS, two_peers=["north"])
    with pytest.MonkeyPatch.context() as patch:
        for name, value in institutions.environment.items():
            patch.setenv(name, value)
        institutions.start()
        yield institutions


@pytest.fixture
def institutions(started_institutions):
    """Whatever a test kills runs again for the next one."""
    yield started_institutions
    started_institutions.revive()


@pytest.fixture(scope="session")
def fastdfs(servers):
    with FastDFS(servers, MEMBERS) as cluster:
        yield cluster


@pytest.fixture
def chaincode(institutions):
    return institutions.new_ledger()


@pytest.fixture
def connect(institutions, chaincode):
    with ExitStack() as ledgers:
        yield lambda member: ledgers.enter_context(closing(institutions.connect(member, chaincode)))


@pytest.fixture
def federation(institutions, chaincode, connect, tmp_path):
    with Processes(tmp_path) as processes:
        yield Federation(institutions, chaincode, connect, processes)
