import pytest
from filelock import FileLock

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.graph.read import find_members, read_graph
from fedkg.simulate.run import EXAMPLE, simulate
from fedkg.simulate.terms import simulation_spec, with_model
from tests.doubles import QuickLearner
from tests.setups import ENTITY, MEMBERS, write_manifest, write_members


def contents(folder, *patterns):
    files = [path for pattern in patterns for path in folder.rglob(pattern) if path.is_file()]
    files = [path for path in files if not path.name.endswith("-shm")]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def run(members, out, seed=7, **options):
    return simulate(members, out, seed, make_learner=QuickLearner, workers=1, **options)


def test_it_converges_and_gives_each_member_its_files(finished_run):
    _, out, result = finished_run
    assert result.converged
    assert list(result.members) == MEMBERS
    for name, member in result.members.items():
        assert (member.accepted, member.rejected) == (len(result.rounds), 0)
        assert member.joined.link_mrr > 0.4
        assert ENTITY in (out / name / "suggestions.csv").read_text()
        assert (out / name / "model.safetensors").exists() and (out / name / "report.html").exists()


def test_nothing_private_is_shared(finished_run):
    _, out, _ = finished_run
    shared = b"".join(contents(out / "_shared", "*").values())
    secrets = contents(out, "secret").values()
    assert len(secrets) == len(MEMBERS) and b"requires" in shared
    for private in (ENTITY.encode(), *secrets, *(each.hex().encode() for each in secrets)):
        assert private not in shared


def test_an_interrupted_run_resumes_to_the_same_bytes_with_other_workers(finished_run, tmp_path):
    members, reference, result = finished_run
    reports = iter(range(1000))

    def interrupt(stage, done, total):
        if stage == "Members at work" and done == 1 and next(reports) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(members, tmp_path, progress=interrupt)
    assert not list(tmp_path.glob("*/suggestions.csv"))
    assert run(members, tmp_path).rounds == result.rounds
    assert contents(tmp_path, "*.safetensors", "*.csv") == contents(reference, "*.safetensors", "*.csv")


def test_running_again_keeps_what_an_editor_wrote(finished_run, out):
    (out / "north" / "suggestions.csv").write_text("my decisions")
    run(finished_run[0], out)
    assert (out / "north" / "suggestions.1.csv").read_text() == "my decisions"


@pytest.mark.parametrize("size", [2, 20, 59])
def test_federations_of_any_size_run(tmp_path, size):
    names = [f"school-{index}" for index in range(size)]
    members = write_members(tmp_path / "members", names)
    write_manifest(members / "federation.yaml", names, maxRounds=1)
    result = run(members, tmp_path / "out")
    assert not result.converged
    assert [len(each["accepted"]) for each in result.rounds] == [{2: 2, 20: 10, 59: 49}[size]]


def test_a_folder_with_anything_else_is_left_alone(finished_run, out, tmp_path):
    members, before = finished_run[0], contents(out, "*")
    with pytest.raises(InputError, match="holds another run"):
        run(members, out, seed=8)
    with pytest.raises(InputError, match="not this run's"):
        run(members, out / "north")
    with pytest.raises(InputError, match="this is a file"):
        run(members, out / "north" / "suggestions.csv")
    assert contents(out, "*") == before
    with FileLock(out / ".fedkg-lock"), pytest.raises(InputError, match="another simulation is running"):
        run(members, out)


@pytest.mark.parametrize(
    ("names", "listed", "message"),
    [
        (["north"], None, "two graphs or more"),
        (["north", "_shared"], None, "kept for the ledger"),
        (["north", "south"], ["north", "sooth"], "differ in sooth, south"),
    ],
)
def test_bad_members_are_refused_before_anything_is_written(tmp_path, names, listed, message):
    members = write_members(tmp_path / "members", names)
    manifest = listed and write_manifest(tmp_path / "terms.yaml", listed)
    with pytest.raises(InputError, match=message):
        run(members, tmp_path / "out", manifest=manifest)
    assert not (tmp_path / "out").exists()


def test_the_examples_manifest_fits_its_graphs():
    graphs = {name: read_graph(path) for name, path in find_members(EXAMPLE).items()}
    blueprint = simulation_spec(EXAMPLE, graphs, 0, None).blueprint()
    assert set(blueprint.relations) == {relation for graph in graphs.values() for relation in graph.relations}
    assert "prerequisite_of" in blueprint.acyclic


def test_an_encoder_has_its_own_revision():
    graphs = {name: Graph.of([("a", "r", "b")]) for name in MEMBERS}
    spec = simulation_spec(EXAMPLE / "absent", graphs, 0, None)
    assert with_model(spec, None, spec.model.encoder) == spec
    for encoder, revision in (("org/other", "main"), ("org/other@abc", "abc")):
        model = with_model(spec, "content", encoder).model
        assert (model.sharing, model.encoder, model.encoder_revision) == ("content", "org/other", revision)
    with pytest.raises(InputError, match="patterns"):
        with_model(spec, "all", None)
