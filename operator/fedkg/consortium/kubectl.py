"""An institution's own cluster, through kubectl and helm."""

import json
import re
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

from fedkg.consortium.home import Settings
from fedkg.consortium.tools import CHART, ToolFailed, run


class Kubectl:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._where = [f"--context={settings.context}", f"--namespace={settings.namespace}"]
        self._tunnels: dict[tuple[str, int], tuple[subprocess.Popen[str], str]] = {}

    def kubectl(self, *arguments: object, stdin: str = "") -> str:
        return run("kubectl", *self._where, *arguments, stdin=stdin)

    def apply(self, *objects: dict[str, Any]) -> None:
        # On the server's side, or each Secret would be copied into an annotation.
        options = ["--server-side", "--force-conflicts", "--field-manager=fedkg", "--filename=-"]
        self.kubectl("apply", *options, stdin="\n".join(map(json.dumps, objects)))

    def install(self, values: dict[str, Any]) -> None:
        """The institution's own values override these."""
        settings = self._settings
        where = [f"--kube-context={settings.context}", f"--namespace={settings.namespace}"]
        with tempfile.TemporaryDirectory() as scratch:
            own = Path(scratch, "values.json")
            own.write_text(json.dumps(settings.values))
            options = [*where, "--values=-", f"--values={own}"]
            run("helm", "upgrade", "--install", settings.release, CHART, *options, stdin=json.dumps(values))
        # Not helm's own wait: cut off in that, it leaves a release that refuses the next upgrade.
        ours = f"--selector=app.kubernetes.io/instance={settings.release}"
        try:
            self.kubectl("rollout", "status", "deployments,statefulsets", ours, "--timeout=10m")
        except ToolFailed as error:
            cure = f"See `kubectl -n {settings.namespace} describe pods`, and run this again."
            raise ToolFailed(f"{error}\n{cure}") from error

    def tunnel(self, component: str, port: int) -> str:
        """An address on this machine that leads to a port of one of the release's servers."""
        process, address = self._tunnels.get((component, port), (None, ""))
        if process and process.poll() is None:
            return address
        pod = f"pod/{self._settings.release}-{component}-0"
        command = ["kubectl", *self._where, "port-forward", "--address=127.0.0.1", pod, f":{port}"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert process.stdout
        said = ""
        # Warnings may come first.
        while not (found := re.search(r"^Forwarding from (\S+)", said, re.MULTILINE)):
            if not (line := process.stdout.readline()):
                process.communicate()
                raise ToolFailed(f"kubectl: {said.strip()}")
            said += line
        # kubectl prints a line for each connection, and would stall on a full pipe.
        threading.Thread(target=process.communicate, daemon=True).start()
        self._tunnels[component, port] = process, found[1]
        return found[1]

    def close(self) -> None:
        while self._tunnels:
            self._tunnels.popitem()[1][0].kill()
