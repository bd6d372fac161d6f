"""The shim against a scripted peer. tests/fabric runs it against real ones."""

import queue
import subprocess
import sys

import pytest
from fabric_protos.common.common_pb2 import Header, SignatureHeader
from fabric_protos.msp.identities_pb2 import SerializedIdentity
from fabric_protos.peer.chaincode_pb2 import ChaincodeAdditionalParams, ChaincodeInput
from fabric_protos.peer.chaincode_shim_pb2 import (
    ChaincodeMessage,
    GetState,
    GetStateMultiple,
    GetStateMultipleResult,
)
from fabric_protos.peer.proposal_pb2 import Proposal
from fabric_protos.peer.proposal_response_pb2 import Response
from hypothesis import given, settings
from hypothesis import strategies as st

from fedkg_chaincode.fabric.adapter import run_contract
from fedkg_chaincode.fabric.server import VARIABLES
from fedkg_chaincode.fabric.shim import converse
from fedkg_chaincode.fabric.wire import FAILED, OK, REFUSED, from_arguments, to_arguments
from fedkg_chaincode.rules.state import Call, MemoryState, canonical
from tests.chaincode.rules.driver import Driver, in_memory, make_terms, names

APPROVAL = to_arguments(Call("north", "approve", canonical({"terms": make_terms(["north", "south"])}), "1"))


class Peer:
    def __init__(self, handler):
        self._said = queue.SimpleQueue()
        self.heard = converse("package", handler, iter(self._said.get, None))
        assert next(self.heard).type == ChaincodeMessage.REGISTER

    def say(self, kind, transaction_id="t", payload=b"", **fields):
        self._said.put(ChaincodeMessage(type=kind, txid=transaction_id, payload=payload, **fields))

    def propose(self, arguments, transaction_id="t"):
        signer = SignatureHeader(creator=SerializedIdentity(mspid="north").SerializeToString())
        header = Header(signature_header=signer.SerializeToString()).SerializeToString()
        proposal = {"proposal_bytes": Proposal(header=header).SerializeToString()}
        payload = ChaincodeInput(args=arguments).SerializeToString()
        self.say(ChaincodeMessage.TRANSACTION, transaction_id, payload, proposal=proposal)

    def run(self, arguments, refuse=None):
        """Play an empty state. Returns the response and the name of the event."""
        self.propose(arguments)
        while (message := next(self.heard)).type != ChaincodeMessage.COMPLETED:
            if message.type == refuse:
                self.say(ChaincodeMessage.ERROR, payload=b"the disk is full")
            else:
                self.say(ChaincodeMessage.RESPONSE)
        self._said.put(None)
        assert list(self.heard) == []
        return Response.FromString(message.payload), message.chaincode_event.event_name


@pytest.mark.parametrize(("arguments", "event"), [(APPROVAL, "approve"), ([b"head", b"{}"], "")])
def test_only_a_write_has_an_event(arguments, event):
    response, name = Peer(run_contract).run(arguments)
    assert (response.status, name) == (OK, event)


@pytest.mark.parametrize("refused", [ChaincodeMessage.GET_STATE, ChaincodeMessage.PUT_STATE])
def test_an_error_of_the_peer_fails_the_transaction(refused):
    response, event = Peer(run_contract).run(APPROVAL, refused)
    assert (response.status, event) == (FAILED, "")
    assert "the disk is full" in response.message


def test_a_newer_peer_is_asked_for_many_keys_at_once():
    state = MemoryState()
    driver = Driver(["north", *names(19)], in_memory(state)).found()
    peer, exchanges = Peer(run_contract), 0
    limits = ChaincodeAdditionalParams(use_get_multiple_keys=True, max_size_get_multiple_keys=25)
    peer.say(ChaincodeMessage.READY, payload=limits.SerializeToString())
    peer.propose([b"view", b"{}"])
    while (message := next(peer.heard)).type != ChaincodeMessage.COMPLETED:
        exchanges += 1
        keys = GetStateMultiple.FromString(message.payload).keys
        assert len(keys) <= 25
        values = GetStateMultipleResult(values=[state.get(key, b"") for key in keys])
        peer.say(ChaincodeMessage.RESPONSE, payload=values.SerializeToString())
    assert Response.FromString(message.payload).payload == canonical(driver.ledger().query("view", {}))
    assert exchanges <= 6


def test_a_crash_is_returned_to_the_caller():
    response, _ = Peer(lambda transaction: 1 / 0).run([])
    assert response.status == FAILED
    assert "ZeroDivisionError" in response.message


def test_transactions_in_flight_together_get_their_own_replies():
    peer, letters = Peer(lambda transaction: transaction.get(transaction.arguments[0].decode())), "abcdefgh"
    for name in letters:
        peer.propose([name.encode()], name)
    for question in reversed([next(peer.heard) for _ in letters]):
        peer.say(ChaincodeMessage.RESPONSE, question.txid, GetState.FromString(question.payload).key.encode())
    answers = [next(peer.heard) for _ in letters]
    assert {each.txid: Response.FromString(each.payload).payload.decode() for each in answers} == {
        name: name for name in letters
    }


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.binary(max_size=20) | st.sampled_from([b"approve", b"close", b"{}"]), max_size=5))
def test_garbled_arguments_are_refused(arguments):
    assert Peer(run_contract).run(arguments)[0].status == REFUSED


@settings(derandomize=True)
@given(st.builds(Call, st.text(), st.text(), st.binary(), st.text()))
def test_a_call_survives_the_wire(call):
    assert from_arguments(call.sender, to_arguments(call)) == call


@pytest.mark.parametrize(
    ("key", "message"), [("", "Set CHAINCODE_TLS_KEY to"), ("absent.pem", "Cannot use absent.pem")]
)
def test_the_server_does_not_start_without_tls(key, message):
    environment = dict.fromkeys(VARIABLES, "absent.pem") | {"CHAINCODE_TLS_KEY": key}
    command = [sys.executable, "-m", "fedkg_chaincode"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert done.stderr.startswith(message)
