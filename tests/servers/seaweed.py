"""A real S3 server, SeaweedFS, behind TLS with a CA of its own."""

import json
import secrets

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.servers.processes import free_port, require, run, wait_until


class Seaweed:
    """One key for each member, and one bucket for each of `owners` (by default, all members).

    Every member can read every bucket. Only its owner can write to it.
    """

    def __init__(self, processes, members, host="127.0.0.1", owners=None):
        self.processes = processes
        self.host = host
        self.owners = list(owners or members)
        self.port = free_port()
        self.name = f"weed-{self.port}"
        self.folder = processes.folder / self.name
        self.endpoint = f"https://{host}:{self.port}"
        self.ca = self.folder / "server.crt"
        self.keys = {member: _new_key() for member in members}
        self._admin_key = _new_key()

    def bucket(self, member):
        return f"fedkg-{member.lower()}"

    def client(self, key):
        return boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            verify=str(self.ca),
            region_name="us-east-1",
            aws_access_key_id=key[0],
            aws_secret_access_key=key[1],
            config=Config(retries={"total_max_attempts": 1}),
        )

    def start(self):
        require("weed", "openssl")
        self.folder.mkdir()
        private_key = self.folder / "server.key"
        certificate = ["-subj", "/CN=s3", "-addext", f"subjectAltName=IP:{self.host}", "-days", "2"]
        files = ["-keyout", private_key, "-out", self.ca]
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *certificate, *files)
        (self.folder / "s3.json").write_text(json.dumps({"identities": self._identities()}))
        filer = self._start_backend()
        options = {
            "filer": filer,
            "ip.bind": self.host,
            "config": self.folder / "s3.json",
            "key.file": private_key,
            "cert.file": self.ca,
            "localSocket": f"{self.name}/s3.sock",
            "port": self.port,
            "port.grpc": free_port(),
            "port.iceberg": 0,
        }
        self.processes.start(self.name, _weed("s3", options))
        self.wait_until_ready()

    def wait_until_ready(self):
        self.processes.wait_for_port(self.name, f"{self.host}:{self.port}")
        admin = self.client(self._admin_key)

        def accepts_writes():
            try:
                present = {bucket["Name"] for bucket in admin.list_buckets()["Buckets"]}
                for bucket in map(self.bucket, self.owners):
                    if bucket not in present:
                        admin.create_bucket(Bucket=bucket)
                    # A new master takes one write at once, and holds the next for 15 s.
                    for _ in range(2):
                        admin.put_object(Bucket=bucket, Key="probe", Body=bytes(4096))
                    admin.delete_object(Bucket=bucket, Key="probe")
            except (BotoCoreError, ClientError):
                return False
            return True

        wait_until(accepts_writes, f"{self.name} to accept writes", pause=0.3)

    def _start_backend(self):
        """Apart from the S3 gateway, which can then be killed and come back at once. Returns the filer."""
        options = {
            "dir": self.folder,
            "ip": self.host,
            "ip.bind": self.host,
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 4096,
            "master.electionTimeout": "500ms",
            "volume.max": 100,
            "volume.minFreeSpace": "100MiB",
            "filer": "true",
            "filer.localSocket": f"{self.name}/filer.sock",
        }
        for service in ("master", "volume", "filer"):
            options |= {f"{service}.port": free_port(), f"{service}.port.grpc": free_port()}
        one_volume_a_bucket = {"WEED_MASTER_VOLUME_GROWTH_COPY_1": 1}
        self.processes.start(f"{self.name}-backend", _weed("server", options), one_volume_a_bucket)
        filer = f"{self.host}:{options['filer.port']}"
        self.processes.wait_for_port(f"{self.name}-backend", filer)
        return f"{filer}.{options['filer.port.grpc']}"

    def _identities(self):
        def identity(name, key, actions):
            credentials = [{"accessKey": key[0], "secretKey": key[1]}]
            return {"name": name, "credentials": credentials, "actions": actions}

        reading = [f"{action}:{self.bucket(owner)}" for owner in self.owners for action in ("Read", "List")]
        return [
            identity("administrator", self._admin_key, ["Admin", "Read", "Write", "List"]),
            *(
                identity(name, key, [*reading, f"Write:{self.bucket(name)}"])
                for name, key in self.keys.items()
            ),
        ]


def _weed(command, options):
    return ["weed", command, *(f"-{name}={value}" for name, value in options.items())]


def _new_key():
    return secrets.token_hex(8), secrets.token_hex(16)
