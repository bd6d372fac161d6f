"""A private or output folder serves one member of one federation."""

import shutil

import pytest
import yaml

from fedkg.errors import InputError
from fedkg.manifest.document import read_document
from fedkg.manifest.member import MemberConfig
from fedkg.member.loop import run_member
from fedkg.member.runner import Runner
from fedkg.simulate.run import simulated_secret
from tests.doubles import QuickLearner
from tests.setups import NAMES, Members, write_configs


@pytest.mark.parametrize("setting", ["private", "output"])
def test_two_members_cannot_share_a_default_folder(tmp_path, setting):
    paths = write_configs(tmp_path, NAMES)
    for path in paths.values():
        config = yaml.safe_load(path.read_text())
        del config[setting]
        path.write_text(yaml.safe_dump(config))
    Runner(read_document(paths["north"], MemberConfig))
    with pytest.raises(InputError, match=f"belongs to north. Set `{setting}` in the config of south"):
        Runner(read_document(paths["south"], MemberConfig))


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("setting", ["private", "output"])
def test_a_folder_serves_no_second_federation(tmp_path, setting, number):
    first, second = Members(tmp_path / "first").play_until("score", number), Members(tmp_path / "second")
    config = second.configs["north"].model_copy(update={setting: getattr(first.configs["north"], setting)})
    with pytest.raises(InputError, match=f"belongs to another federation. Set `{setting}`"):
        Runner(config, QuickLearner).learner(second.terms)


def test_a_federation_goes_on_after_its_ledger_has_moved(tmp_path):
    members = Members(tmp_path, maxRounds=3).play_until("score", 2)
    for runner in members.runners.values():
        runner.close()
    moved = shutil.move(tmp_path / "ledger.sqlite", tmp_path / "moved.sqlite")
    for name, config in members.configs.items():
        ledger = config.ledger.model_copy(update={"path": moved})
        members.configs[name] = config.model_copy(update={"ledger": ledger})
    members.restart()
    members.ledger = members.runners["east"].ledger
    members.play_until("finished", 3)


@pytest.mark.parametrize("marked", [True, False])
def test_a_member_refuses_the_secret_of_a_simulation(tmp_path, out, marked):
    config = Members(tmp_path / "real", maxRounds=1).play_until("finished").configs["north"]
    secret = (out / "north/private/secret").read_bytes() if marked else simulated_secret(7, "north")
    config.secret_path.write_bytes(secret)
    with pytest.raises(InputError, match="a simulation made this secret"):
        run_member(config, QuickLearner)
