"""docs/quickstart.md works as written, from the point at which the images are loaded."""

from tests.e2e.cluster import ROOT, commands_of


def test_the_quickstart_ends_in_suggestions(cluster, tmp_path):
    cluster.worker_image.result()
    for folder in ("charts", "examples"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    cluster.shell("".join(commands_of("quickstart.md")), tmp_path)
    assert len((tmp_path / "output/suggestions.csv").read_text().splitlines()) > 1
