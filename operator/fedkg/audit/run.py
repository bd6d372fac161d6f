"""Replay the ledger, check every stored file against it, and recompute each global model."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from fedkg.audit.replay import AuditFailed, Replay
from fedkg.ledger.interface import Ledger, LedgerDamaged
from fedkg.member.retention import is_retained
from fedkg.progress import Progress, silent
from fedkg.store.folder import FolderStore
from fedkg.store.interface import Store
from fedkg.store.weights import MAX_PATIENCE_SECONDS, Unusable, WeightStores
from fedkg.tasks.round import compute_aggregate
from fedkg_chaincode.rules import keys
from fedkg_chaincode.rules.head import read_head
from fedkg_chaincode.rules.records import GlobalModel, Round, Terms, majority
from fedkg_chaincode.rules.state import Records, digest


@dataclass
class Audit:
    transactions: int
    state_digest: str
    """Equal for all who have audited the same history."""
    finished: bool
    """If not, the federation is still running or the ledger is cut off, and nothing in it says which."""
    rounds: int = 0
    verdicts: int = 0
    models: int = 0
    recomputed: int = 0
    """Global models computed again from their updates. The updates of the others are no longer retained."""
    warnings: list[str] = field(default_factory=list)
    """What single members failed to keep. Each names the member, and none can stop the audit."""


def audit(ledger: Ledger, stores: Mapping[str, Store], progress: Progress = silent) -> Audit:
    """Raises `AuditFailed` at the first thing that is wrong and that no minority could have caused."""
    # Before the ledger is read, so that a running federation cannot seem to be ahead of it.
    stored_rounds = _latest_stored_models(stores)
    try:
        replay = Replay(ledger.history())
    except LedgerDamaged as error:
        raise AuditFailed(str(error)) from error
    records = Records(replay.state.get)
    head = read_head(records)
    rounds: list[Round] = [records.get(keys.round_(number + 1)) for number in range(head["round"])]
    if not rounds:
        raise AuditFailed("the ledger holds no federation: it is not founded yet, or the ledger is cut off")
    state = digest({key: value.decode() for key, value in replay.state.items()})
    result = Audit(replay.transactions, state, head["phase"] == "finished")
    result.warnings += _check_end(rounds[-1], stored_rounds)
    all_terms: list[Terms] = [
        records.get(keys.terms(each)) for each in {round_["terms"] for round_ in rounds}
    ]
    retain_rounds = min(terms["rules"]["retainRounds"] for terms in all_terms)
    weights = WeightStores(stores, "", all_terms[0])
    weights.patience = MAX_PATIENCE_SECONDS

    for round_ in rounds:
        result.rounds += 1
        result.verdicts += len(round_["verdicts"])
        if model := round_["model"]:
            result.models += 1
            result.warnings += _check_model(model, weights)
            if is_retained(round_["number"], len(rounds), retain_rounds):
                result.warnings += _check_updates(round_, weights)
                try:
                    _recompute(round_, model, weights)
                    result.recomputed += 1
                except Unusable as error:
                    result.warnings.append(f"round {round_['number']}: not recomputed: {error}")
        progress("Auditing rounds", result.rounds, len(rounds))
    for member in sorted(weights.unreachable):
        result.warnings.append(f"the store of {member} did not answer, so not all of its files were checked")
    return result


def _latest_stored_models(stores: Mapping[str, Store]) -> dict[str, int]:
    """Only a folder can be listed with no more than the right to read."""
    return {
        member: max(
            (int(found[1]) for name in store.names("models") if (found := re.match(r"([0-9]+)-", name))),
            default=0,
        )
        for member, store in stores.items()
        if isinstance(store, FolderStore)
    }


def _check_end(last: Round, stored_rounds: Mapping[str, int]) -> list[str]:
    ahead = sorted(member for member, number in stored_rounds.items() if number > last["number"])
    finding = (
        f"the ledger ends in round {last['number']}, and later models lie in the store of {', '.join(ahead)}"
    )
    if len(ahead) >= majority(list(last["standings"])):
        raise AuditFailed(f"{finding}. It is cut off: copy it again, with any -wal file beside it.")
    return [finding] if ahead else []


def _check_model(model: GlobalModel, weights: WeightStores) -> list[str]:
    warnings = []
    for address in model["addresses"]:
        if address["store"] not in weights.unreachable:
            try:
                weights.read(address)
            except Unusable as error:
                state = "missing" if error.fault == "unavailable" else "changed"
                warnings.append(f"round {model['round']}: a copy of the global model is {state}: {error}")
    try:
        weights.read_any(model["addresses"])
    except Unusable as error:
        raise AuditFailed(f"round {model['round']}: the global model is lost: {error}") from error
    return warnings


def _check_updates(round_: Round, weights: WeightStores) -> list[str]:
    warnings = []
    for update in round_["accepted"]:
        for address in update["addresses"]:
            if address["store"] in weights.unreachable:
                continue  # Asking a store that is down for each of its files would take very long.
            try:
                weights.read(address)
            except Unusable as error:
                # Scorers prune their copies early, so a missing copy is no news.
                if error.fault != "unavailable" or address["store"] == update["member"]:
                    warnings.append(f"round {round_['number']}: the update of {update['member']}: {error}")
    return warnings


def _recompute(round_: Round, model: GlobalModel, weights: WeightStores) -> None:
    content, change = compute_aggregate(round_, weights)
    if (hashlib.sha256(content).hexdigest(), change) != (model["addresses"][0]["sha256"], model["change"]):
        signers = ", ".join(address["store"] for address in model["addresses"])
        raise AuditFailed(
            f"round {model['round']}: the global model or its change, as stated by {signers}, "
            "does not follow from the accepted updates"
        )
