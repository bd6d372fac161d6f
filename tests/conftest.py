import os

from hypothesis import settings

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# The graphs are tiny, and on a busy machine torch's threads spin while they wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

pytest_plugins = ["tests.fixtures"]
