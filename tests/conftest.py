import os

from hypothesis import settings

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
