"""The Python API takes text wherever it takes a path."""

from fedkg import api
from tests.doubles import QuickLearner
from tests.setups import NAMES, write_manifest, write_members


def test_a_graph_and_its_test_links_are_read_from_a_str(tmp_path):
    (tmp_path / "train.tsv").write_text("Sets\trequires\tLogic\n")
    (tmp_path / "test.tsv").write_text("Maps\trequires\tSets\n")
    assert api.read_graph(str(tmp_path)).triples == (("Sets", "requires", "Logic"),)
    assert api.read_test(str(tmp_path)) == (("Maps", "requires", "Sets"),)


def test_a_model_is_saved_and_loaded_by_a_str(model, tmp_path):
    path = str(tmp_path / "model.safetensors")
    model.save(path)
    assert api.Model.load(path).to_bytes() == model.to_bytes()


def test_simulate_takes_its_three_paths_as_str(tmp_path):
    members = write_members(tmp_path / "members", NAMES)
    manifest = write_manifest(tmp_path / "terms.yaml", NAMES, maxRounds=1)
    result = api.simulate(
        str(members), str(tmp_path / "out"), manifest=str(manifest), workers=1, make_learner=QuickLearner
    )
    assert len(result.rounds) == 1
    assert result.members["east"].folder == tmp_path / "out/east"
