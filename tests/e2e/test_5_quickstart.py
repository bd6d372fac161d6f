"""docs/quickstart.md works as written, from the point at which the images are loaded.

It alone runs the encoder, which must be inside the image. The terms are cut to one round.
"""

import shutil

import yaml

from tests.e2e.cluster import EXAMPLES, ROOT, commands_of, example


def test_the_quickstart_ends_in_suggestions(cluster, tmp_path):
    cluster.worker_image.result()
    for folder in ("charts", "operator"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    federation = example("federation.yaml")
    federation["spec"]["rules"] = {"maxRounds": 1}
    examples = shutil.copytree(EXAMPLES, tmp_path / "examples/kubernetes")
    (examples / "federation.yaml").write_text(yaml.safe_dump(federation))
    cluster.shell("".join(commands_of("quickstart.md")), tmp_path)
    assert len((tmp_path / "output/suggestions.csv").read_text().splitlines()) > 1
