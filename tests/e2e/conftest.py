"""One node for the whole suite, and one federation that the files share in the order of their names."""

import pytest

from tests.e2e.cluster import building_images, running_cluster
from tests.e2e.prometheus import Prometheus, pod_discovery, render_monitoring
from tests.e2e.schools import MEMBERS, Schools, running_schools
from tests.servers.processes import Processes


@pytest.fixture(scope="session")
def images():
    with building_images() as built_image:
        yield built_image


@pytest.fixture(scope="session", autouse=True)
def build_early(request):
    """The images build while the tests that need no node run."""
    if any("images" in item.fixturenames for item in request.session.items):
        request.getfixturevalue("images")


@pytest.fixture(scope="session")
def cluster(images):
    with pytest.MonkeyPatch.context() as patch, running_cluster(images) as running:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield running


@pytest.fixture(scope="session")
def prometheus(cluster):
    pod_monitor = render_monitoring(cluster, "monitoring.podMonitor.enabled=true")["PodMonitor"]
    with Processes(cluster.folder / "monitoring") as processes:
        discovery = pod_discovery(pod_monitor, cluster.environment["KUBECONFIG"], MEMBERS)
        yield Prometheus(processes, discovery, interval=5)


@pytest.fixture(scope="session")
def schools(cluster, prometheus):
    """Prometheus comes first, so that it sees the whole run."""
    with running_schools(cluster, Schools.found_with_obstacles) as running:
        yield running


STUCK = pytest.StashKey[str]()


def pytest_runtest_setup(item):
    """The federation's tests build on each other. After one has waited in vain, the rest would too."""
    if "schools" in item.fixturenames and STUCK in item.session.stash:
        pytest.fail(f"the federation has stood still since {item.session.stash[STUCK]}", pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and (cluster := item.funcargs.get("cluster")):
        report.sections.append(("the cluster", cluster.report()))
        if "schools" in item.fixturenames and call.excinfo.errisinstance(TimeoutError):
            item.session.stash[STUCK] = item.name
    return report
