"""Commit to a ballot, and get it back later from the ledger and the member's secret alone."""

import base64
import hmac
import json

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from fedkg_chaincode.rules.phases import ballot_digest
from fedkg_chaincode.rules.records import Ballot, Commitment, Round
from fedkg_chaincode.rules.state import canonical


def derive(secret: bytes, *purpose: str | int) -> bytes:
    """32 bytes that only the holder of `secret` can know, different for each purpose."""
    return hmac.digest(secret, canonical(purpose), "sha256")


def ballot_salt(secret: bytes, round_: Round, step: int) -> str:
    return derive(secret, "salt", round_["seed"], step).hex()


def seal(ballot: Ballot, member: str, step: int, secret: bytes) -> Commitment:
    sealed = AESSIV(derive(secret, "ballot")).encrypt(canonical(ballot), None)
    return Commitment(digest=ballot_digest(member, step, ballot), sealed=base64.b64encode(sealed).decode())


def unseal(commitment: Commitment, secret: bytes) -> Ballot | None:
    """None if the commitment was made with another secret."""
    try:
        opened = AESSIV(derive(secret, "ballot")).decrypt(base64.b64decode(commitment["sealed"]), None)
    except InvalidTag:
        return None
    ballot: Ballot = json.loads(opened)
    return ballot
