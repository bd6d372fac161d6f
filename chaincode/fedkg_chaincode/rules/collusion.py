"""Find ballots that cannot be true if most members are honest. A bloc would use them to take over."""

from fedkg_chaincode.rules.records import ONE, Ballot, Round, majority


def colluding_ballots(round_: Round, ballots: dict[str, Ballot]) -> dict[str, int]:
    """Each scorer that rejects most updates against a third of the committee or more, with the number of
    members that it so accuses: those whose updates it rejects, and those that passed them."""
    rejected = {
        scorer: {
            trainer
            for trainer in round_["submissions"]
            if trainer != scorer and ballot["scores"].get(trainer, -ONE) < 0
        }
        for scorer, ballot in ballots.items()
    }
    colluding = {}
    for scorer, own in sorted(rejected.items()):
        if 2 * len(own) > len(round_["submissions"].keys() - {scorer}):
            opponents = {
                other for other, theirs in rejected.items() if 2 * len(own & theirs) < len(own - {other})
            }
            accused = len(own | opponents)
            if 3 * len(opponents) >= len(ballots) and accused >= majority(list(round_["standings"])):
                colluding[scorer] = accused
    return colluding
