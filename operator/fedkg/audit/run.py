"""Replay the ledger, check every stored file against it, and recompute each global model."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from fedkg.audit.replay import AuditFailed, Replay
from fedkg.ledger.interface import Ledger, LedgerDamaged
from fedkg.member.retention import is_retained
from fedkg.progress import Progress, silent
from fedkg.store.interface import Store
from fedkg.store.weights import MAX_PATIENCE_SECONDS, Unusable, WeightStores
from fedkg.tasks.round import compute_aggregate
from fedkg_chaincode.rules import keys
from fedkg_chaincode.rules.head import read_head
from fedkg_chaincode.rules.records import GlobalModel, Round, Terms
from fedkg_chaincode.rules.state import Records, digest


@dataclass
class Audit:
    transactions: int
    state_digest: str
    """Equal for all who have audited the same history."""
    rounds: int = 0
    verdicts: int = 0
    models: int = 0
    recomputed: int = 0
    """Global models computed again from their updates. The updates of the others are no longer retained."""
    warnings: list[str] = field(default_factory=list)
    """Files that are missing or changed, where a sound copy proves what went into the model."""


def audit(ledger: Ledger, stores: Mapping[str, Store], progress: Progress = silent) -> Audit:
    """Raises `AuditFailed` at the first thing that is wrong."""
    try:
        replay = Replay(ledger.history())
    except LedgerDamaged as error:
        raise AuditFailed(str(error)) from error
    records = Records(replay.state.get)
    result = Audit(replay.transactions, digest({key: value.decode() for key, value in replay.state.items()}))
    rounds: list[Round] = [
        records.get(keys.round_(number + 1)) for number in range(read_head(records)["round"])
    ]
    if not rounds:
        return result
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
                if leaver := _lost_with_a_leaver(round_, rounds[-1], weights):
                    result.warnings.append(
                        f"round {round_['number']}: not recomputed, because the update of {leaver}, "
                        "who has left, is gone"
                    )
                else:
                    _recompute(round_, model, weights)
                    result.recomputed += 1
        progress("Auditing rounds", result.rounds, len(rounds))
    for member in sorted(weights.unreachable):
        result.warnings.append(f"the store of {member} did not answer, so not all of its files were checked")
    return result


def _check_model(model: GlobalModel, weights: WeightStores) -> list[str]:
    missing = []
    for address in model["addresses"]:
        try:
            weights.read(address)
        except Unusable as error:
            if error.fault != "unavailable":
                raise AuditFailed(f"round {model['round']}: the global model was changed: {error}") from error
            missing.append(f"round {model['round']}: a copy of the global model is missing: {error}")
    if len(missing) == len(model["addresses"]):
        raise AuditFailed(f"{missing[0]}. So is every other copy.")
    return missing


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


def _lost_with_a_leaver(round_: Round, latest: Round, weights: WeightStores) -> str | None:
    """Nothing binds a former member to keep its store."""
    for update in round_["accepted"]:
        if update["member"] not in latest["standings"]:
            try:
                weights.read_any(update["addresses"])
            except Unusable:
                return update["member"]
    return None


def _recompute(round_: Round, model: GlobalModel, weights: WeightStores) -> None:
    try:
        content, change = compute_aggregate(round_, weights)
    except Unusable as error:
        raise AuditFailed(
            f"round {model['round']}: an update that must be retained is lost: {error}"
        ) from error
    if (hashlib.sha256(content).hexdigest(), change) != (model["addresses"][0]["sha256"], model["change"]):
        signers = ", ".join(address["store"] for address in model["addresses"])
        raise AuditFailed(
            f"round {model['round']}: the global model or its change, as stated by {signers}, "
            "does not follow from the accepted updates"
        )
