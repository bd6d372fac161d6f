"""The way to an institution's own servers. A script stands in for kubectl."""

import socket
from contextlib import closing

import pytest

from fedkg.consortium.kubectl import Kubectl
from fedkg.consortium.tools import ToolFailed
from fedkg.ledger.fabric.gateway import Gateway
from fedkg.ledger.fabric.identity import read_identity
from fedkg.ledger.fabric.profile import Endpoint
from fedkg.ledger.interface import LedgerUnreachable
from tests.consortium.homes import make_home
from tests.servers.processes import free_port

WARNING = "echo 'Warning: the auth plugin is deprecated' >&2"


def tunnel_of(script, folder, monkeypatch):
    (folder / "kubectl").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "kubectl").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    with closing(Kubectl(make_home(folder, "north").settings)) as cluster:
        return cluster.tunnel("peer", 7051)


def test_a_warning_does_not_end_a_tunnel(tmp_path, monkeypatch):
    script = f"{WARNING}; echo 'Forwarding from 127.0.0.1:4000 -> 7051'"
    assert tunnel_of(script, tmp_path, monkeypatch) == "127.0.0.1:4000"


def test_a_tunnel_that_fails_says_why(tmp_path, monkeypatch):
    with pytest.raises(ToolFailed, match="pod is not running"):
        tunnel_of(f"{WARNING}; echo 'error: pod is not running' >&2; exit 1", tmp_path, monkeypatch)


def test_a_peer_on_loopback_is_not_dialled_through_the_proxy(tmp_path, monkeypatch):
    keys = make_home(tmp_path, "north").keys
    endpoint = Endpoint(f"127.0.0.1:{free_port()}", keys["tls-ca"].certificate.read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.delenv("no_proxy", raising=False)
        gateway = Gateway(endpoint, read_identity(keys["admin"].folder, "north"), "fedkg")
        with closing(gateway), pytest.raises(LedgerUnreachable, match="refused"):
            gateway.height()
