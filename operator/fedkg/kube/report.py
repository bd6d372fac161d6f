"""What a Job tells the operator as it ends, in its termination message."""

from contextlib import suppress

from pydantic import ValidationError

from fedkg.kube.resources import Object, Results
from fedkg.kube.trouble import Trouble
from fedkg.manifest.document import Section


class Report(Section):
    trouble: Trouble | None = None
    results: Results | None = None
    shared_link_mrr: float | None = None
    totals: list[float] = []  # noqa: RUF012
    """Of its counters and histograms, because a Job often ends before Prometheus has scraped it."""


def report_of(pod: Object) -> Report:
    """Empty while the pod runs, and if it was killed."""
    for container in pod["status"].get("containerStatuses", []):
        if message := container["state"].get("terminated", {}).get("message"):
            with suppress(ValidationError):
                return Report.model_validate_json(message)
    return Report()
