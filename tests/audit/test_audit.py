import json
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from fedkg.audit.replay import AuditFailed, Replay
from fedkg.audit.run import audit
from fedkg.cli.source import open_source
from fedkg.ledger.reading import read_head
from fedkg.store.interface import StoreUnreachable
from fedkg.store.weights import WeightStores, encode
from fedkg_chaincode.rules.state import canonical
from tests.chaincode.rules.driver import Driver, names
from tests.setups import NAMES, Members


def audit_folder(out):
    with open_source(out) as source:
        return audit(source.ledger, source.stores)


def change_one_byte(path):
    content = bytearray(path.read_bytes())
    content[-1] ^= 1
    path.write_bytes(content)


def test_an_honest_run_passes(finished_run, out):
    result, rounds = audit_folder(out), len(finished_run[2].rounds)
    assert (result.rounds, result.recomputed, result.verdicts, result.warnings) == (
        rounds,
        rounds,
        3 * rounds,
        [],
    )


def test_a_member_that_damages_its_copy_of_a_model_is_named_and_the_audit_goes_on(out):
    change_one_byte(next(out.glob("_shared/stores/north/models/3-*")))
    result = audit_folder(out)
    assert result.recomputed == result.rounds
    (warning,) = result.warnings
    assert re.match("round 3: a copy of the global model is changed.*store of north", warning)


def test_a_model_may_lose_copies_but_not_all(out):
    *others, last = out.glob("_shared/stores/*/models/2-*")
    for path in others:
        path.unlink()
    assert len(audit_folder(out).warnings) == 2
    last.unlink()
    with pytest.raises(AuditFailed, match=r"round 2: the global model is lost"):
        audit_folder(out)


def test_a_member_that_deletes_all_it_stores_is_named_and_its_rounds_are_still_proved(tmp_path):
    members = Members(tmp_path, maxRounds=4).play_until("finished", 4)
    shutil.rmtree(tmp_path / "stores" / "north")
    result = audit(members.ledger, members.stores)
    assert result.recomputed == 4
    assert "round 1: the update of north" in " ".join(result.warnings)
    assert all("store of north" in warning for warning in result.warnings)


def test_an_update_with_no_sound_copy_names_its_author_and_the_other_rounds_are_proved(out):
    original = next(out.glob("_shared/stores/north/updates/1-*"))
    for path in out.glob(f"_shared/stores/*/*/{original.name}"):
        change_one_byte(path)
    result = audit_folder(out)
    assert result.recomputed == result.rounds - 1
    assert re.match("round 1: not recomputed: .*store of north", result.warnings[-1])


def test_a_store_that_is_down_is_a_warning_while_others_hold_its_files(tmp_path):
    class Down:
        def get(self, key, max_bytes):
            raise StoreUnreachable("connection refused")

    members = Members(tmp_path).play_until("train", 2)
    result = audit(members.ledger, members.stores | {"west": Down()})
    assert result.recomputed == 1
    assert "the store of west did not answer" in result.warnings[-1]


def test_a_former_member_may_take_its_store_away(tmp_path):
    members = Members(tmp_path, convergenceThreshold=0).play_until("train", 5)
    members.terms = members.terms | {"members": NAMES[:3]}
    for name in NAMES[:3] * 2:
        members.turn(name)
    result = audit(members.ledger, {name: members.stores[name] for name in NAMES[:3]})
    assert result.recomputed == result.models
    assert result.warnings and all("store of west" in warning for warning in result.warnings)


def test_one_changed_row_fails(out):
    with closing(sqlite3.connect(out / "_shared" / "ledger.sqlite")) as database, database:
        database.execute("UPDATE transactions SET arguments = replace(arguments, '1', '2') WHERE number = 6")
    with pytest.raises(AuditFailed, match="transaction 6 was changed"):
        audit_folder(out)


def test_a_false_model_fails_even_if_every_member_signed_it(tmp_path):
    members = Members(tmp_path, maxRounds=1).play_until("aggregate")
    for name in NAMES:
        stores = WeightStores(members.stores, name, members.terms)
        content = {
            "address": stores.publish("models", 1, encode(stores.blueprint.initial_weights(5))),
            "change": 0,
        }
        members.runners[name].ledger.submit(
            "aggregate", {"step": read_head(members.ledger)["step"], "content": content}
        )
    members.play_until("finished")
    with pytest.raises(AuditFailed, match=r"round 1.*does not follow from the accepted updates"):
        audit(members.ledger, members.stores)


@pytest.fixture
def history():
    """As a ledger would give it whose keepers had rebuilt the hash chain after a change."""
    return list(Driver(names(3)).found().play_until("aggregate").ledger().history())


def test_a_rewritten_verdict_is_named(history):
    round_ = json.loads(history[-1].writes["round/1"])
    round_["verdicts"][1]["accepted"] = False
    history[-1] = replace(history[-1], writes=history[-1].writes | {"round/1": canonical(round_)})
    with pytest.raises(
        AuditFailed, match=r"round/1\.verdicts\.1\.accepted = False, where the rules give True"
    ):
        Replay(history)


def test_a_call_that_the_rules_refuse_is_named(history):
    history[4] = replace(history[4], call=replace(history[4].call, sender="stranger"))
    with pytest.raises(AuditFailed, match=r"transaction 5 \(update by stranger\) breaks the rules"):
        Replay(history)
