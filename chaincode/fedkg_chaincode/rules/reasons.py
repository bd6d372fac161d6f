"""Every sentence of a verdict's or an incident's reason. Old ledgers hold them, so none may be reworded."""

from fedkg_chaincode.rules.records import Fault, Finding

_FAULTS: dict[Fault, str] = {
    "unavailable": "The file could not be fetched from its owner's store",
    "wrong-size": "The file is not of the stated size, or is too large for this model",
    "wrong-digest": "The file does not have the stated SHA-256",
    "malformed": "The file is not a safetensors file of weights",
    "misshapen": "The tensors do not have the agreed names, shapes and type",
    "non-finite": "The weights hold NaN, infinite or absurdly large values",
    "false-norm": "The update is not of the stated length",
}
_FINDINGS: dict[Finding, str] = {
    "harmful": "It raises the loss far more than the round's typical update does",
    "reversed": "The opposite step would do better",
    "opposed": "It points against the other updates",
    "outlying": "It moves weights that the other updates leave nearly alone",
    "shifted": "Nearly all of its weights lie to one side of the other updates'",
    "swollen": "It looks like training run backwards: most weights grow, where training shrinks most",
    "forcing": "One path makes it name one relation, whatever else the graph says",
    "untrained": "It shows no sign of training",
    "duplicated": "It nearly equals another update, and they share one weight",
}
SENTENCES: dict[str, str] = {
    **{fault: f"{text} (found by {{count}} of {{scorers}} scorers)." for fault, text in _FAULTS.items()},
    **{finding: f"{text} (found by {{count}})." for finding, text in _FINDINGS.items()},
    "unjudged": "Fewer than half of the committee cast a ballot that counts.",
    "scored": "Scored {score}, where 0 or more passes; {against} of {scorers} scorers were against it.",
    "missed-deadline": "Missed the deadline of the {phase} phase.",
    "withheld-reveal": "Committed to scores and did not reveal them in time.",
    "reveal-mismatch": "Revealed scores other than those it committed to.",
    "invalid-ballot": "Did not judge and copy exactly the other members' updates.",
    "sweeping-ballot": "If its scores were true, {accused} members would be hostile.",
    "far-from-medians": "Its scores lay {distance} from the medians, where {usual} was usual.",
    "false-aggregate": "Its aggregate differs from that of {others} others.",
    "trust-reset": "{distrusted} members were distrusted, a majority, so all trust starts afresh.",
    "suspended": "Trust fell to {trust}: suspended through round {through}. It comes back at {probation}.",
    "suspended-for-ballots": "Trust fell to {trust} after {spoilt} spoilt ballots in a row: "
    "suspended through round {through}. It comes back at {probation}.",
}
"""A reason is one of these, or `scored` and a finding with a space between them."""
