"""Serve a chaincode to Fabric peers, over mutual TLS only."""

import logging
import os
import signal
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from fabric_protos.peer.chaincode_shim_pb2 import ChaincodeMessage

from fedkg_chaincode.fabric.shim import Handler, converse

MAX_PEERS = 64
STOP_SECONDS = 1
OPTIONS = {
    "grpc.so_reuseport": 0,
    "grpc.max_receive_message_length": 100 << 20,  # The peer's own limit.
    # An idle peer pings every minute. By default gRPC hangs up on pings under five minutes apart.
    "grpc.http2.max_ping_strikes": 0,
}

VARIABLES = {
    "CHAINCODE_ID": "the package id that `peer lifecycle chaincode install` printed",
    "CHAINCODE_SERVER_ADDRESS": "the host:port to listen on",
    "CHAINCODE_TLS_KEY": "the PEM file of this server's private key",
    "CHAINCODE_TLS_CERT": "the PEM file of this server's certificate",
    "CHAINCODE_CLIENT_CA_CERT": "the PEM file of the authority that certifies the peers",
}


class SetupError(Exception):
    pass


def serve(handler: Handler) -> None:
    """Run until SIGTERM or SIGINT, configured by `VARIABLES`."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    try:
        server = _start(handler)
    except SetupError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: server.stop(STOP_SECONDS))
    server.wait_for_termination()


def _start(handler: Handler) -> grpc.Server:
    if missing := [name for name in VARIABLES if not os.environ.get(name)]:
        raise SetupError("\n".join(f"Set {name} to {VARIABLES[name]}." for name in missing))
    package_id, address, key, certificate, client_ca = (os.environ[name] for name in VARIABLES)
    connect = grpc.stream_stream_rpc_method_handler(
        lambda incoming, _: converse(package_id, handler, incoming),
        ChaincodeMessage.FromString,
        ChaincodeMessage.SerializeToString,
    )
    server = grpc.server(
        ThreadPoolExecutor(MAX_PEERS),
        handlers=[grpc.method_handlers_generic_handler("protos.Chaincode", {"Connect": connect})],
        options=list(OPTIONS.items()),
        maximum_concurrent_rpcs=MAX_PEERS,
    )
    try:
        server.add_secure_port(address, _credentials(Path(key), Path(certificate), Path(client_ca)))
    except RuntimeError as error:
        raise SetupError(f"Cannot listen on {address}. Check CHAINCODE_SERVER_ADDRESS.") from error
    server.start()
    logging.info("serving %s on %s", package_id, address)
    return server


def _credentials(key: Path, certificate: Path, client_ca: Path) -> grpc.ServerCredentials:
    try:
        # gRPC reports a bad key or certificate only as a failure to listen.
        ssl.create_default_context(cafile=client_ca).load_cert_chain(certificate, key)
    except OSError as error:
        raise SetupError(
            f"Cannot use {key}, {certificate} and {client_ca}: {error}. "
            "All three must be PEM files, and the key must be the certificate's."
        ) from error
    pair = (key.read_bytes(), certificate.read_bytes())
    return grpc.ssl_server_credentials([pair], client_ca.read_bytes(), require_client_auth=True)
