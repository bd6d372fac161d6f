"""Run Fabric's, Kubernetes's and Helm's own programs."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from fedkg.errors import FedkgError, InputError

_PACKAGE = Path(__file__).resolve().parents[1]
CHART = _PACKAGE / "chart" if (_PACKAGE / "chart").is_dir() else _PACKAGE.parents[1] / "charts/fedkg"
"""A wheel holds a copy. A checkout has it at the top."""
SOURCES = {
    "helm": "https://helm.sh",
    "kubectl": "https://kubernetes.io/docs/tasks/tools",
} | dict.fromkeys(
    ("configtxgen", "configtxlator", "osnadmin", "peer"), "https://github.com/hyperledger/fabric/releases"
)


class ToolFailed(FedkgError):
    pass


def require(*programs: str) -> None:
    if missing := [f"{name} ({SOURCES[name]})" for name in programs if not shutil.which(name)]:
        raise InputError(f"Not on PATH: {', '.join(missing)}. Install that, and run this again.")


def run(program: str, *arguments: object, stdin: str = "", env: Mapping[str, object] | None = None) -> str:
    require(program)
    # Settings left in the shell for another Fabric network must not redirect these programs.
    inherited = {name: value for name, value in os.environ.items() if not re.match("CORE_|FABRIC_", name)}
    ours = {"FABRIC_LOGGING_SPEC": "error", **(env or {})}
    done = subprocess.run(
        [program, *map(str, arguments)],
        input=stdin,
        env=inherited | {name: str(value) for name, value in ours.items()},
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise ToolFailed(f"{program}: {(done.stderr or done.stdout).strip()}")
    return done.stdout
