"""docs/quickstart.md works as written, from the point at which the images are loaded."""

import os
import re
import subprocess

from tests.e2e.cluster import PATIENCE, ROOT


def test_the_quickstart_ends_in_suggestions(cluster, tmp_path):
    blocks = re.findall(r"```bash\n(.*?)```", (ROOT / "docs/quickstart.md").read_text(), re.DOTALL)
    for folder in ("charts", "examples"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    script = ["bash", "-e", "-o", "pipefail", "-c", "".join(blocks)]
    subprocess.run(
        script, cwd=tmp_path, env=os.environ | cluster.environment, check=True, timeout=2 * PATIENCE
    )
    assert len((tmp_path / "output/suggestions.csv").read_text().splitlines()) > 1
