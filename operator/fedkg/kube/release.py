"""What the Helm chart mounts into every pod."""

from pathlib import Path

from fedkg.kube.resources import Object
from fedkg.manifest.document import Section, read_document
from fedkg.manifest.member import MemberConfig

FOLDER = Path("/etc/fedkg")
METRICS_PORT = 9090


class Release(Section):
    name: str
    """Also the name of the Federation that this release serves."""
    namespace: str
    round_history_limit: int
    job_deadline_seconds: int
    job_backoff_limit: int
    job_pods: dict[str, Object]
    """By role."""
    results_pod: Object
    data_claim: Object | None = None
    """To create, unless the administrator named an existing claim."""


def read_release() -> Release:
    return read_document(FOLDER / "release.yaml", Release)


def read_member_config() -> MemberConfig:
    return read_document(FOLDER / "member.yaml", MemberConfig)
