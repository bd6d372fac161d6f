"""Put a member's write on the ledger, and tell a refusal that matters from a race that was lost."""

import logging

from fedkg.ledger.interface import CallRefused, Ledger
from fedkg.ledger.reading import read_view
from fedkg.member.decide import Send

log = logging.getLogger(__name__)

AFTER_REFUSAL_SECONDS = 0.25
_RESULTS = ("update", "commit", "aggregate")


def send(ledger: Ledger, member: str, write: Send) -> bool:
    """False if the write came too late, which the next look at the ledger shows.

    Raises `CallRefused` for terms, and for a task's result that is still due: neither would pass later.
    """
    try:
        ledger.submit(write.operation, write.arguments)
    except CallRefused as refusal:
        if write.operation == "approve":
            raise
        if write.operation not in _RESULTS:
            log.debug("%s was refused, as a rule because another was quicker: %s", write.operation, refusal)
            return False
        view = read_view(ledger)
        if view["head"]["step"] == write.arguments["step"] and member not in view["acted"]:
            raise
        log.warning("The result of a task came too late: %s", refusal)
        return False
    return True
