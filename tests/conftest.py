import os

import pytest
from hypothesis import settings

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# The graphs are tiny, and on a busy machine torch's threads spin while they wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

pytest_plugins = ["tests.fixtures"]


@pytest.fixture(scope="session", autouse=True)
def _vector_cache(tmp_path_factory):
    """Not the user's own. All tests share it, so that a text is encoded once."""
    os.environ["FEDKG_CACHE"] = str(tmp_path_factory.mktemp("cache"))
