"""One node for the whole suite, and one federation that the files share in the order of their names."""

import pytest

from tests.e2e.cluster import running_cluster
from tests.e2e.schools import running_schools


@pytest.fixture(scope="session")
def cluster():
    with pytest.MonkeyPatch.context() as patch, running_cluster() as running:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield running


@pytest.fixture(scope="session")
def schools(cluster):
    with running_schools(cluster) as running:
        yield running


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (cluster := item.funcargs.get("cluster")):
        report.sections.append(("the cluster", cluster.report()))
        # Later tests build on this one, and would each wait out their limit.
        item.session.shouldfail = "stopping at the first failure"
    return report
