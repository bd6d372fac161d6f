"""What the ledger shows that a member has published, which its privacy account must cover."""

from fedkg.errors import InputError
from fedkg.ledger.interface import Ledger
from fedkg.ledger.reading import read_round, read_view
from fedkg.manifest.member import MemberConfig
from fedkg.privacy.account import ACCOUNT_FILE, describe_spending, spent_epsilon


def describe_privacy(config: MemberConfig, ledger: Ledger) -> str:
    if last := _last_uncounted_round(config, ledger):
        return f"Differential privacy is on, and the spent budget is unknown. {_loss(config, last)}"
    return describe_spending(config)


def require_account(config: MemberConfig, ledger: Ledger) -> None:
    if last := _last_uncounted_round(config, ledger):
        raise InputError(_loss(config, last))


def _loss(config: MemberConfig, last: int) -> str:
    assert config.privacy is not None
    return (
        f"{config.private / ACCOUNT_FILE}: missing, though the ledger shows that {config.member} published "
        f"in round {last}. Restore it from a backup. Or list every noisy graph that was drawn, as in "
        f"`privacy.lost: {{throughRound: {last}, epsilons: [{config.privacy.epsilon:g}]}}`, "
        "and raise privacy.budget to pay for another."
    )


def _last_uncounted_round(config: MemberConfig, ledger: Ledger) -> int | None:
    if config.privacy is None or spent_epsilon(config.private):
        return None
    view, member = read_view(ledger), config.member
    head, counted = view["head"], config.privacy.lost.through_round if config.privacy.lost else 0
    for number in range(head["round"], counted, -1):
        round_ = read_round(ledger, number)
        # A scorer shows by its copies. One that copied nothing still reports its progress.
        publishers = {address["store"] for each in round_["verdicts"] for address in each["addresses"]}
        publishers.update(
            round_["submissions"], round_["optimiser"]["reports"] if "optimiser" in round_ else ()
        )
        if number == head["round"] and round_["trainers"] and head["phase"] in ("train", "reveal"):
            publishers.update(view["acted"])
        if member in publishers:
            return number
    return None
