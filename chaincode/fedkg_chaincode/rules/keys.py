"""The ledger's keys. A member's name always comes last, so that no name can reach another key."""

HEAD = "head"


def terms(digest: str) -> str:
    return f"terms/{digest}"


def round_(number: int) -> str:
    return f"round/{number}"


def approval(member: str) -> str:
    return f"approval/{member}"


def proposal(member: str) -> str:
    return f"proposal/{member}"


def approval_count(member: str) -> str:
    return f"approvals/{member}"


def duty(member: str) -> str:
    """The last step at which a member was due, or null for anyone who is not a member."""
    return f"duty/{member}"


def act(step: int, member: str) -> str:
    return f"act/{step}/{member}"


def expiry(step: int, member: str) -> str:
    return f"expiry/{step}/{member}"


def comeback(member: str) -> str:
    return f"comeback/{member}"


def request(request_id: str, member: str) -> str:
    return f"request/{request_id}/{member}"
