"""Start, kill and restart the real programs that a test needs."""

import os
import random
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

# Below the range from which the kernel gives ports to outgoing connections.
_PORTS = iter(random.sample(range(15000, 32000), 17000))


def free_port():
    for port in _PORTS:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise RuntimeError("no free port is left")


def is_listening(address):
    host, port = address.rsplit(":", 1)
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((host, int(port))) == 0


def wait_until(condition, what, timeout=180, pause=0.1):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
    return value


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        raise RuntimeError(f"not on PATH: {', '.join(missing)}. docs/fabric.md says where to get them.")


def run(*command, env=None, patience=0, timeout=180):
    """Run a command and return its output, trying again for `patience` seconds while it fails."""
    deadline = time.monotonic() + patience
    while True:
        done = subprocess.run(
            list(map(str, command)), env=_environment(env), capture_output=True, text=True, timeout=timeout
        )
        if done.returncode == 0:
            return done.stdout
        if time.monotonic() > deadline:
            raise RuntimeError(f"{done.args} failed:\n{done.stdout}{done.stderr}")
        time.sleep(0.3)


def _environment(extra):
    return os.environ | {name: str(value) for name, value in (extra or {}).items()}


class Processes:
    """Named background processes, each with a log in `folder`/logs. All are killed on exit."""

    def __init__(self, folder):
        self.folder = Path(folder)
        (self.folder / "logs").mkdir(parents=True, exist_ok=True)
        self._commands = {}
        self._started = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in reversed(self._started):
            self.kill(name)

    def __getitem__(self, name):
        return self._started[name]

    def log(self, name):
        return self.folder / "logs" / f"{name}.log"

    def start(self, name, command, env=None):
        self._commands[name] = (list(map(str, command)), _environment(env))
        self.restart(name)

    def start_module(self, name, module, arguments=(), env=None):
        """Run `python -m module`, which may be one of the tests' own."""
        root = {"PYTHONPATH": Path(__file__).parents[2]}
        self.start(name, [sys.executable, "-m", module, *arguments], root | (env or {}))

    def kill(self, name):
        """As kill -9 does."""
        if process := self._started.get(name):
            process.kill()
            process.wait()

    def stop(self, name):
        """Send SIGTERM, and wait for the process to end."""
        if process := self._started.get(name):
            process.terminate()
            process.wait(timeout=60)

    def restart(self, name):
        self.kill(name)
        command, env = self._commands[name]
        with self.log(name).open("ab") as log:
            self._started[name] = subprocess.Popen(
                command, env=env, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def is_running(self, name):
        return self._started[name].poll() is None

    def wait_for_port(self, name, address):
        def is_ready():
            if not self.is_running(name):
                raise RuntimeError(f"{name} stopped:\n{self.log(name).read_text()[-3000:]}")
            return is_listening(address)

        wait_until(is_ready, f"{name} to listen on {address}")
