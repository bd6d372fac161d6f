"""What a member has spent of its privacy budget, kept in its private folder."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from fedkg.atomic import write_atomically
from fedkg.errors import InputError
from fedkg.graph.core import Graph, ends_of
from fedkg.manifest.member import MemberConfig
from fedkg.privacy.response import Domain, keep_probability

FORMAT = 1
ACCOUNT_FILE = "noisy-graph.json"
UNPROTECTED_FILE = "published-unprotected"
DECIMALS = 6
"""Epsilons are compared to this many, because a float holds a probability near 1 only roughly."""


class _Versioned(BaseModel):
    format: int


class Account(_Versioned):
    """One file holds the count and the latest noisy graph, so no crash can leave a graph uncounted."""

    epsilons: list[float]
    """Of every draw so far."""
    spent: float
    source: str
    """Digest of what the latest draw was made from."""
    domain: Domain
    labels: dict[str, str]
    cells: list[int]

    def noisy_graph(self) -> Graph:
        triples = self.domain.triples(self.cells)
        unlinked = tuple(sorted(set(self.domain.entities) - ends_of(triples)))
        return Graph(triples, unlinked=unlinked, labels=self.labels)

    def save(self, private: Path) -> None:
        write_atomically(private / ACCOUNT_FILE, self.model_dump_json().encode())
        # Or a power cut could undo the renaming after updates have been published.
        folder = os.open(private, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def read_account(private: Path) -> Account | None:
    path = private / ACCOUNT_FILE
    try:
        content = path.read_bytes()
        if (version := _Versioned.model_validate_json(content).format) > FORMAT:
            raise InputError(f"{path}: format {version} is newer than this fedkg. Upgrade it.")
        return Account.model_validate_json(content)
    except FileNotFoundError:
        return None
    except ValidationError:
        raise InputError(
            f"{path}: damaged, so the spent privacy budget is unknown. Restore it from a backup."
        ) from None


def compose(epsilons: Sequence[float]) -> float:
    """What one triple loses in all, over a draw at each of `epsilons`."""
    from opendp.combinators import make_composition
    from opendp.measurements import make_randomized_response_bool
    from opendp.mod import enable_features

    enable_features("contrib")
    draws = [make_randomized_response_bool(keep_probability(epsilon)) for epsilon in epsilons]
    return round(float(make_composition(draws).map(1)), DECIMALS)  # type: ignore[no-untyped-call]


def note_unprotected(private: Path) -> None:
    """Call before publishing from the real graph, so that privacy switched on later claims no bound."""
    private.mkdir(mode=0o700, parents=True, exist_ok=True)
    (private / UNPROTECTED_FILE).touch()


def spent_epsilon(private: Path) -> float:
    """Infinite once anything has been published from the real graph."""
    if (private / UNPROTECTED_FILE).exists():
        return math.inf
    account = read_account(private)
    return account.spent if account else 0.0


def describe_spending(config: MemberConfig) -> str:
    if config.privacy is None:
        return "Differential privacy is off."
    lost = config.privacy.lost
    spent = spent_epsilon(config.private) or (sum(lost.epsilons) if lost else 0)
    if math.isinf(spent):
        return "Differential privacy is on, but no bound holds: this member has also published without it."
    return f"Differential privacy: epsilon {spent:g} spent, of a budget of {config.privacy.limit:g}."
