"""Real learners play two rounds, and everything that others can see is searched."""

import logging

from prometheus_client import generate_latest
from safetensors.numpy import load_file

from fedkg.member.runner import Runner
from fedkg.model.blueprint import ModelSettings
from fedkg.model.file import Model
from fedkg.model.network.encoder import encode
from fedkg.model.network.enhancement import PRIVATE
from fedkg.monitoring.monitor import Monitor
from fedkg.monitoring.watch import LedgerWatch
from fedkg.progress import silent
from fedkg.simulate.run import simulate
from tests.cli.test_federation import fedkg
from tests.setups import ENTITY, NAMES, Members, write_manifest, write_members


def held_in(folder, pattern):
    return b"".join(path.read_bytes() for path in folder.glob(pattern) if path.is_file())


def private_marks(folder):
    """Names, and the bytes of each entity's embedding."""
    marks = [ENTITY.encode(), PRIVATE.encode()]
    for path in folder.glob("*/private/enhancement-*"):
        marks += [row.tobytes() for row in Model.load(path).weights["private.entities"]]
    return marks


def metrics(config):
    monitor = Monitor("schools", config)
    watch = LedgerWatch(monitor.connect, monitor.clock)
    watch.refresh()
    monitor.exporter.register(watch)
    return generate_latest(monitor.exporter)


def test_no_entity_name_or_private_parameter_leaves_a_member(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "fedkg")
    members = Members(tmp_path, maxRounds=2)
    members.runners = {name: Runner(config) for name, config in members.configs.items()}
    members.play_until("score")
    # A missing file gives the logs and the status something to say.
    next(tmp_path.glob("stores/west/updates/*")).unlink()
    members.play_until("finished", 2)

    seen_by_others = {
        "ledger": held_in(tmp_path, "ledger.sqlite*"),
        "stores": held_in(tmp_path, "stores/**/*"),
        "status": fedkg("status", tmp_path / "north.yaml").encode(),
        "metrics": metrics(members.configs["north"]),
        "logs": caplog.text.encode(),
    }
    marks, at_home = private_marks(tmp_path), held_in(tmp_path, "*/private/*")
    assert len(marks) > 20 and all(mark in at_home for mark in marks)
    for place, content in seen_by_others.items():
        assert (b"path.steps" if place == "stores" else b"west") in content, place
        assert not [mark for mark in marks if mark in content], place


def test_no_file_of_a_run_holds_a_description_or_a_texts_vector(tmp_path):
    """Only a member's own report shows its descriptions."""
    description, members = "Relates the sides of a right triangle", tmp_path / "members"
    for name in NAMES[:2]:
        folder = write_members(members / name, ["train"])
        rows = (f"{ENTITY} {index}\t{description}\n" for index in range(6))
        (folder / "items.tsv").write_text("id\tdescription\n" + "".join(rows))
    manifest = write_manifest(tmp_path / "federation.yaml", NAMES[:2], maxRounds=1)
    simulate(members, out := tmp_path / "out", manifest=manifest, workers=1)

    holders = {path.name for path in out.rglob("*.*") if description.encode() in path.read_bytes()}
    assert holders == {"report.html"}
    width = encode([description], ModelSettings(), silent).shape[1]
    shapes = {array.shape for path in out.rglob("*.safetensors") for array in load_file(path).values()}
    assert shapes and not [shape for shape in shapes if width in shape]
