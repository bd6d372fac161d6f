"""What a process takes of its machine: threads, memory and a GPU."""

import os
import subprocess
import sys

import pytest
import torch

from fedkg import threads
from fedkg.errors import InputError
from fedkg.model.network.device import device


def printed(script, **settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=inherited | settings, stderr=subprocess.STDOUT, text=True)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Sixteen cores, of which the process may run on eight."""
    monkeypatch.setattr(os, "cpu_count", lambda: 16)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(threads, "CGROUP", tmp_path)
    (tmp_path / "cpu").mkdir()
    return tmp_path


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "25000 100000"}, 1),
        ({"cpu.max": "1200000 100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "50000"}, 2),
    ],
)
def test_cores_follow_affinity_and_a_containers_limit(machine, files, cores):
    for name, content in files.items():
        (machine / name).write_text(f"{content}\n")
    assert threads.usable_cores() == cores


def test_the_users_own_thread_settings_stand(machine, monkeypatch):
    monkeypatch.setattr(os, "environ", {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "ACTIVE"})
    threads.set_thread_defaults()
    assert (os.environ["OMP_NUM_THREADS"], os.environ["OMP_WAIT_POLICY"]) == ("3", "ACTIVE")


def test_torch_takes_the_threads_and_the_wait_policy():
    said = printed(
        "import os; os.cpu_count = lambda: 16; os.sched_getaffinity = lambda _: {0}\n"
        "import fedkg, torch; print('threads', torch.get_num_threads())",
        OMP_DISPLAY_ENV="true",
    )
    assert "threads 1" in said
    assert "'PASSIVE'" in said


def test_the_command_loads_nothing_heavy_before_it_is_needed():
    heavy = "{'numpy', 'torch', 'numba', 'scipy', 'networkx', 'transformers', 'boto3', 'grpc'}"
    assert printed(f"import sys, fedkg.cli; print(*{heavy} & set(sys.modules))").split() == []


def test_garbage_made_while_modules_load_is_still_collected():
    script = """
import gc, weakref
from fedkg.process import tune_process
tune_process()
class Knot: pass
knot = Knot(); knot.me = knot; seen = weakref.ref(knot)
import asyncio, unittest
del knot; gc.collect()
print(seen())
"""
    assert printed(script).strip() == "None"


@pytest.mark.parametrize(("loaded", "said"), [("triton", "collected"), ("another", "")])
def test_garbage_is_collected_at_exit_only_for_triton_which_reports_leaks(loaded, said):
    script = f"""
import os, sys, types
from fedkg.process import tune_process
tune_process()
sys.modules["{loaded}"] = types.ModuleType("{loaded}")
class Knot:
    def __del__(self, write=os.write): write(1, b"collected")
knot = Knot(); knot.me = knot
"""
    assert printed(script).strip() == said


@pytest.fixture
def choose(monkeypatch):
    def choose(name, gpus, built=True):
        monkeypatch.setenv("FEDKG_DEVICE", name)
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: built)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
        return str(device.__wrapped__())

    return choose


def test_a_gpu_is_used_only_when_asked_for(choose):
    assert [choose(name, 2) for name in ("", "cpu", "CUDA", "cuda:1")] == ["cpu", "cpu", "cuda:0", "cuda:1"]


@pytest.mark.parametrize(
    ("name", "gpus", "built", "cause"),
    [
        ("gpu", 1, True, "Choose cpu, cuda"),
        ("cuda", 0, False, "built without CUDA"),
        ("cuda", 0, True, "finds is 0"),
        ("cuda:2", 2, True, "finds is 2"),
    ],
)
def test_a_gpu_that_cannot_be_had_is_an_error(choose, name, gpus, built, cause):
    with pytest.raises(InputError, match=cause):
        choose(name, gpus, built)
