"""The outcome of one check."""

from collections.abc import Callable
from dataclasses import dataclass

from fedkg.errors import FedkgError


@dataclass(frozen=True)
class Finding:
    subject: str
    sound: bool
    message: str
    cure: str = ""

    def __str__(self) -> str:
        line = f"{'ok  ' if self.sound else 'FAIL'}  {self.subject}: {self.message}"
        return f"{line}\n      Cure: {self.cure}" if self.cure else line


def examine(subject: str, check: Callable[[], str], cure: str) -> Finding:
    """`check` says what it found, or raises."""
    try:
        return Finding(subject, True, check())
    except FedkgError as error:
        return Finding(subject, False, str(error), cure)
