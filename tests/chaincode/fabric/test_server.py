"""The chaincode's server, dialled as a peer dials it."""

import queue
from pathlib import Path

import grpc
import pytest

import fedkg_chaincode
from tests.consortium.homes import make_home
from tests.servers.processes import Processes, free_port


def test_an_idle_peers_pings_do_not_end_its_stream(tmp_path):
    keys, address = make_home(tmp_path, "north").keys, f"127.0.0.1:{free_port()}"
    authority, pair = keys["tls-ca"].certificate, keys["peer-tls"]
    variables = {
        "CHAINCODE_ID": "package",
        "PYTHONPATH": Path(fedkg_chaincode.__file__).parents[1],
        "CHAINCODE_SERVER_ADDRESS": address,
        "CHAINCODE_TLS_KEY": pair.key,
        "CHAINCODE_TLS_CERT": pair.certificate,
        "CHAINCODE_CLIENT_CA_CERT": authority,
    }
    credentials = grpc.ssl_channel_credentials(
        *(path.read_bytes() for path in (authority, pair.key, pair.certificate))
    )
    options = {
        "grpc.keepalive_time_ms": 100,
        "grpc.http2.max_pings_without_data": 0,
        "grpc.enable_http_proxy": 0,
    }
    said = queue.SimpleQueue()
    with Processes(tmp_path) as processes:
        processes.start_module("chaincode", "fedkg_chaincode", env=variables)
        processes.wait_for_port("chaincode", address)
        with grpc.secure_channel(address, credentials, list(options.items())) as channel:
            grpc.channel_ready_future(channel).result(60)
            heard = channel.stream_stream("/protos.Chaincode/Connect")(iter(said.get, None), timeout=6)
            with pytest.raises(grpc.RpcError) as ended:
                list(heard)
            said.put(None)
    assert ended.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
