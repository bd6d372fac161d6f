import logging
import shutil
from pathlib import Path

import pytest

from fedkg.errors import FedkgError, InputError
from fedkg.model.interface import Judgement
from fedkg.simulate.folder import terms_in_force
from fedkg.simulate.run import simulate
from tests.doubles import QuickLearner
from tests.graph.helpers import write
from tests.setups import write_manifest

MISREAD = Path(__file__).parents[1] / "graph" / "misread"


class Unconvinced(QuickLearner):
    def score(self, weights, updates):
        return dict.fromkeys(updates, Judgement(-1.0))


def run(members):
    return simulate(members, members.with_name("out"), make_learner=QuickLearner, workers=1)


def relations(tmp_path):
    return {each["name"] for each in terms_in_force(tmp_path / "out")["relations"]}


def chain(relation, name="Topic", step=1):
    return "".join(f"{name} {at}\t{relation}\t{name} {at + step}\n" for at in range(101, 121))


def test_spellings_are_one_across_members_and_a_lone_relation_stays_private(tmp_path):
    members = shutil.copytree(MISREAD / "relation-spellings" / "input", tmp_path / "members")
    with (members / "North High.csv").open("a") as file:
        file.write("Slope,taught by Ms Private,Graph paper\n")
    result = run(members)
    assert relations(tmp_path) == {"assesses", "part_of", "prerequisite_of", "related_to", "uses"}
    assert not any(member.rejected for member in result.members.values())
    assert b"Private" not in b"".join(
        file.read_bytes() for file in (tmp_path / "out/_shared").glob("ledger*")
    )


def test_members_with_no_relation_in_common_are_told_a_cure_that_works(tmp_path):
    write(tmp_path, "members/north.tsv", chain("requires"))
    write(tmp_path, "members/source.tsv", chain("needs"))
    with pytest.raises(InputError, match="north shares no relation") as refusal:
        run(tmp_path / "members")
    assert not (tmp_path / "out").exists()
    follow(refusal)
    assert list(run(tmp_path / "members").members) == ["north", "source"]


def follow(refusal):
    [line] = [line for line in str(refusal.value).splitlines() if "{" in line]
    file = next(word for word in line.split() if "mapping.yaml" in word).rstrip(":,")
    Path(file).write_text(line[line.index("{") :])


def test_opposite_directions_are_refused_with_a_cure_that_works(tmp_path):
    for name in ("east", "north"):
        write(tmp_path, f"members/{name}.tsv", chain("requires"))
    write(tmp_path, "members/south.tsv", chain("Requires", step=-1))
    with pytest.raises(InputError, match="south and east use requires in opposite directions") as refusal:
        run(tmp_path / "members")
    follow(refusal)
    assert run(tmp_path / "members").converged


def test_opposite_directions_show_in_course_numbers_too(tmp_path, caplog):
    write(tmp_path, "members/north.tsv", chain("requires", "CS"))
    write(tmp_path, "members/south.tsv", chain("requires", "BIO", step=-1))
    with caplog.at_level(logging.WARNING):
        run(tmp_path / "members")
    assert "seem to use requires in opposite directions" in caplog.text


def test_a_members_mapping_is_printed_as_simulate_takes_it(tmp_path):
    write(tmp_path, "members/north.tsv", chain("comes_after"))
    shutil.copyfile(MISREAD / "unknown-three-columns" / "input.csv", tmp_path / "members/south.csv")
    with pytest.raises(InputError) as refusal:
        run(tmp_path / "members")
    assert "--" not in str(refusal.value)
    follow(refusal)
    run(tmp_path / "members")
    assert relations(tmp_path) == {"comes_after"}


def test_a_run_that_made_no_global_model_fails(tmp_path):
    for name in ("north", "south"):
        write(tmp_path, f"members/{name}.tsv", chain("requires"))
    write_manifest(tmp_path / "members/federation.yaml", ["north", "south"], maxRounds=2)
    with pytest.raises(FedkgError, match="No global model was made"):
        simulate(tmp_path / "members", tmp_path / "out", make_learner=Unconvinced, workers=1)
