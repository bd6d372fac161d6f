"""Logs as one JSON object a line."""

import json
import logging
from datetime import UTC, datetime

from fedkg.monitoring.phases import PhaseClock


class JsonFormatter(logging.Formatter):
    """Only these fields are written, so nothing that a library attaches to a record can leak."""

    def __init__(self, federation: str, member: str, clock: PhaseClock) -> None:
        super().__init__()
        self._federation, self._member, self._clock = federation, member, clock

    def format(self, record: logging.LogRecord) -> str:
        head = self._clock.head
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "federation": self._federation,
            "member": self._member,
            "round": head["round"] if head else None,
            "phase": head["phase"] if head else None,
            "logger": record.name,
            "message": super().format(record),
        }
        return json.dumps(line)
