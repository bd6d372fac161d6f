"""Between rounds, the consortium changes by majority, with the commands of docs/consortium-changes.md."""

import ssl

import pytest
import yaml
from cryptography import x509

from fedkg.consortium import changes
from fedkg.consortium.changes import Proposal
from fedkg.consortium.nodes import open_nodes
from fedkg.consortium.tools import ToolFailed
from fedkg.ledger.reading import read_round, read_view
from fedkg.manifest.document import read_document
from fedkg.store.interface import StoreUnreachable
from fedkg.store.s3 import S3Store
from tests.e2e.cluster import VERSION
from tests.e2e.schools import DOCTOR, ENDLESS, MEMBERS, NAME, NEWCOMER, School, at_once, terms

NEXT_VERSION = f"{VERSION}-next"


@pytest.fixture(scope="module")
def newcomer(cluster):
    return School(cluster, NEWCOMER)


def pass_round(file, proposer, *signers):
    for sender, signer in zip((proposer, *signers), signers, strict=False):
        signer.receive(sender, file)
        said = signer.consortium(f"sign {file}")
    return said


def approve_members(school, members):
    amended = terms(**ENDLESS)
    amended["spec"]["members"] = members
    (school.folder / "amended.yaml").write_text(yaml.safe_dump(amended))
    return school.consortium("terms amended.yaml")


def members_in_force(schools):
    return set(read_view(schools.ledger)["terms"]["members"])


def test_one_member_alone_admits_nobody(schools, newcomer):
    newcomer.prepare()
    proposer = schools[0]
    proposer.receive(newcomer, f"{NEWCOMER}.bundle.yaml")
    assert "Signed. Next: send" in proposer.consortium(f"admit {NEWCOMER}.bundle.yaml")

    proposal = read_document(proposer.folder / f"admit-{NEWCOMER}.yaml", Proposal)
    with pytest.MonkeyPatch.context() as patch, open_nodes(proposer.home) as nodes:
        patch.setenv("KUBECONFIG", schools.cluster.environment["KUBECONFIG"])
        with pytest.raises(ToolFailed, match="1 sub-policies were satisfied, but this policy requires 3"):
            changes.submit(proposal, nodes)


def test_a_majority_admits_a_fifth_institution(schools, newcomer):
    assert "This is in force" in pass_round(f"admit-{NEWCOMER}.yaml", *schools[:3])
    (newcomer.folder / "charter.yaml").write_bytes(schools[2].home.charter_path.read_bytes())
    steps = {newcomer: "join charter.yaml"} | dict.fromkeys([schools[0], schools[1], schools[3]], "sync")
    at_once(lambda school: school.consortium(steps[school]), steps)
    said = newcomer.shell(DOCTOR)
    assert said.count("has a leader") == 5
    assert "ledger: zhongxue-maths is not a member under the terms in force" in said


def test_the_newcomer_takes_part_once_the_terms_list_it(schools, newcomer):
    everyone = [*schools, newcomer]
    assert "Our terms await approval from" in approve_members(schools[0], [*MEMBERS, NEWCOMER])
    assert members_in_force(schools) == set(MEMBERS)
    at_once(lambda school: approve_members(school, [*MEMBERS, NEWCOMER]), everyone[1:])
    newcomer.wait(lambda: NEWCOMER in members_in_force(schools), "the new terms")

    number = schools.head()["round"]
    at_once(lambda school: school.apply_round(number, untilConverged=False), everyone)
    schools.wait_for_head(lambda head: head["round"] > number, "a round of five")
    record = read_round(schools.ledger, number)
    assert record["base"] == read_round(schools.ledger, number - 1)["model"]
    assert NEWCOMER in [each["member"] for each in record["accepted"]]
    assert NEWCOMER in [each["store"] for each in record["model"]["addresses"]]


def test_a_majority_removes_a_member(schools, newcomer):
    at_once(lambda school: approve_members(school, MEMBERS), schools)
    newcomer.wait(lambda: members_in_force(schools) == set(MEMBERS), "the old terms")
    schools[0].consortium(f"remove {NEWCOMER}")
    assert "This is in force" in pass_round(f"remove-{NEWCOMER}.yaml", schools[0], schools[1], schools[3])


def test_the_removed_member_can_neither_write_nor_read_stores(schools, newcomer):
    """The contract would take this call from it. The channel does not."""
    proposed = read_view(schools.ledger)["terms"]
    proposed["members"] = sorted([*MEMBERS, NEWCOMER])
    script = f"""python - <<END
from pathlib import Path
from fedkg.ledger.connect import open_ledger
from fedkg.manifest.document import read_document
from fedkg.manifest.member import MemberConfig
config = read_document(Path("member.yaml"), MemberConfig)
open_ledger(config.ledger, config.member).submit("approve", {{"terms": {proposed!r}}})
END"""
    writes = len(list(schools.ledger.history()))
    with pytest.raises(RuntimeError, match=r"CredentialRefused|no combination of peers|access denied"):
        newcomer.shell(script)
    assert len(list(schools.ledger.history())) == writes
    with pytest.raises(StoreUnreachable):
        S3Store(newcomer.config.stores[schools[3].namespace]).get("probe", 100)

    # Its store stays for the audit.
    newcomer.kubectl("scale", "--replicas=0", "deployments", "--all")
    newcomer.kubectl("scale", "--replicas=0", "statefulset", f"{NAME}-peer", f"{NAME}-orderer")


def test_a_majority_upgrades_the_chaincode_with_its_state_intact(schools):
    schools.cluster.tag_image(
        f"localhost/fedkg/chaincode:{VERSION}", f"localhost/fedkg/chaincode:{NEXT_VERSION}"
    )
    before = read_view(schools.ledger)
    first, *rest = schools
    said = first.consortium(f"upgrade {NEXT_VERSION}")
    assert f"Chaincode {VERSION} is in force" in said
    assert "the upgrade needs more of" in said

    at_once(lambda school: school.consortium(f"upgrade {NEXT_VERSION}"), rest[:2])
    assert f"version {NEXT_VERSION} (sequence 2) is in force" in first.shell(DOCTOR)
    assert read_view(schools.ledger) == before


def test_members_follow_renew_and_recover(schools):
    """At once, to save time. Each of the three commands also follows the upgrade."""
    follower, renewer, unlucky, absentee = schools
    certificate = renewer.home.keys["peer-tls"].certificate
    expiry = x509.load_pem_x509_certificate(certificate.read_bytes()).not_valid_after_utc
    volume = unlucky.get("pvc", f"data-{NAME}-peer-0")["spec"]["volumeName"]
    unlucky.kubectl("delete", f"pvc/data-{NAME}-peer-0", f"pod/{NAME}-peer-0")
    follower.kubectl(
        "create", "configmap", f"{NAME}-graph", "--from-literal=graph.csv=as release 0.1.0 left it"
    )

    steps = {follower: "sync", renewer: "renew", unlucky: "sync", absentee: "join charter.yaml"}
    for said in at_once(lambda school: school.consortium(steps[school]), schools):
        assert f"Chaincode {NEXT_VERSION} is in force" in said

    assert not follower.kubectl("get", "configmap", f"{NAME}-graph", "--ignore-not-found")
    assert unlucky.get("pvc", f"data-{NAME}-peer-0")["spec"]["volumeName"] != volume
    served = ssl.get_server_certificate((renewer.home.settings.host, renewer.home.settings.port_of("peer")))
    assert x509.load_pem_x509_certificate(served.encode()).not_valid_after_utc > expiry
    for school in schools:
        servers = school.get("deployments", "--selector=app.kubernetes.io/component=chaincode")
        assert [each["metadata"]["name"] for each in servers] == [f"{NAME}-chaincode-2"]
    assert all("FAIL" not in said for said in at_once(lambda each: each.shell(DOCTOR), [renewer, unlucky]))
