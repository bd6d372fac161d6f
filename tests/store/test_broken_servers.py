"""S3 and FastDFS stores against servers that misbehave. tests/fabric runs them against real ones."""

import socket
import socketserver
import struct
import threading
from contextlib import ExitStack, suppress

import pytest

from fedkg.errors import InputError
from fedkg.manifest.endpoints import FastDFSStoreSettings, S3StoreSettings
from fedkg.store.fastdfs import FastDFSStore
from fedkg.store.interface import AccessDenied, StoreUnreachable, TooLarge
from fedkg.store.s3 import S3Store


@pytest.fixture
def serve():
    """Starts a server that gives one answer to everything and hangs up. Returns its port."""
    with ExitStack() as stack:

        def start(answer):
            class Handler(socketserver.BaseRequestHandler):
                def handle(self):
                    self.request.recv(1)
                    self.request.sendall(answer)
                    self.request.shutdown(socket.SHUT_WR)
                    with suppress(ConnectionError):
                        while self.request.recv(4096):
                            pass

            server = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler))
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
            return server.server_address[1]

        yield start


@pytest.fixture
def s3(monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))

    def open_store(port, **changes):
        settings = {"kind": "s3", "endpoint": f"http://127.0.0.1:{port}", "bucket": "weights"}
        return S3Store(S3StoreSettings(**settings | changes))

    return open_store


def http(announced, sent):
    return f"HTTP/1.1 200 OK\r\nContent-Length: {announced}\r\n\r\n".encode() + bytes(sent)


def test_an_s3_download_that_breaks_off_is_not_taken_for_a_short_file(serve, s3):
    with pytest.raises(StoreUnreachable):
        s3(serve(http(100, 50))).get("key", 100)


def test_an_endless_s3_object_is_not_read_to_its_end(serve, s3):
    with pytest.raises(TooLarge):
        s3(serve(http(10**12, 1000))).get("key", 100)


def test_missing_s3_credentials_are_explained(serve, s3, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(AccessDenied, match="Set AWS_ACCESS_KEY_ID"):
        s3(serve(b"")).get("key", 100)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ca": "absent.pem"}, "no such file"),
        ({"profile": "absent"}, "absent"),
        ({"endpoint": "s3"}, "endpoint"),
    ],
)
def test_bad_s3_settings_are_explained(serve, s3, changes, message):
    with pytest.raises(InputError, match=message):
        s3(serve(b""), **changes)


def packet(body, announced=None):
    return struct.pack("!QBB", announced or len(body), 100, 0) + body


def fastdfs(serve, storage_answer, address_size=46):
    location = struct.pack(f"!16s{address_size - 1}sQ", b"group1", b"127.0.0.1", serve(storage_answer))
    tracker = f"127.0.0.1:{serve(packet(location))}"
    return FastDFSStore(FastDFSStoreSettings(kind="fastdfs", trackers=[tracker], group="group1"))


@pytest.mark.parametrize("answer", [b"", b"\0\0", packet(bytes(50), announced=100)])
def test_a_fastdfs_server_that_hangs_up_is_unreachable(serve, answer):
    with pytest.raises(StoreUnreachable, match="storage server"):
        fastdfs(serve, answer).get("key", 100)


def test_an_endless_fastdfs_file_is_not_read_to_its_end(serve):
    with pytest.raises(TooLarge):
        fastdfs(serve, packet(bytes(10_000), announced=10**12)).get("key", 100)


def test_a_tracker_that_sends_short_addresses_is_explained(serve):
    with pytest.raises(StoreUnreachable, match="response_ip_addr_size = IPv6"):
        fastdfs(serve, b"", address_size=16).get("key", 100)
