"""An institution's Secrets and chart values, as they follow from its home folder."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fedkg.consortium import access
from fedkg.consortium.bundle import Site
from fedkg.consortium.home import SETTINGS, Home
from fedkg.consortium.package import package_id, package_of
from fedkg.errors import InputError
from fedkg_chaincode.rules.state import digest

MAX_SECRET_BYTES = 1 << 20
FIRST_NODE_PORT, LAST_NODE_PORT = 30000, 32767


@dataclass(frozen=True)
class Installation:
    objects: list[dict[str, Any]]
    values: dict[str, Any]


def installation_of(home: Home) -> Installation:
    settings, secrets = home.settings, _secrets(home)
    names = {part: f"{settings.release}-{part}" for part in secrets}

    def using(*parts: str) -> dict[str, Any]:
        """Pods restart when their Secrets change."""
        return {"podAnnotations": {"checksum/secrets": digest([secrets[part] for part in parts])}}

    values = {
        "member": home.member,
        "ballotSecret": names["ballot"],
        "ledger": {"identitySecret": names["identity"]},
        "storeSecret": names["stores"],
        "stores": {
            name: each.model_dump(mode="json", by_alias=True, exclude_defaults=True)
            for name, each in access.stores(home, Path("/credentials/stores"), settings.internal_host).items()
        },
        "operator": using("identity"),
        "jobs": using("identity", "stores"),
        "chaincode": {"tlsSecret": names["chaincode"], "servers": _servers(home), **using("chaincode")},
        "public": {
            "host": settings.host,
            "port": settings.port,
            "type": service_type(settings),
            "internalHost": settings.internal_host,
        },
    }
    for part in ("orderer", "peer", "store"):
        enabled = part != "store" or home.member not in settings.stores
        values[part] = {"enabled": enabled, "secret": names[part], **using(part)}
    objects = [
        _object("Secret", names[part], data={key: _encoded(text.encode()) for key, text in entries.items()})
        for part, entries in secrets.items()
    ]
    if not any(map(settings.values.get("graph", {}).get, ("secret", "claim", "configMap"))):
        name, key = f"{settings.release}-graph", f"graph{settings.graph.suffix}"
        objects.append(_object("Secret", name, data={key: _encoded(_read_graph(settings.graph))}))
        values["graph"] = {"secret": name, "path": key}
    return Installation(objects, values)


def service_type(site: Site) -> str:
    if site.host.endswith((".svc", ".svc.cluster.local")):
        return "ClusterIP"
    return "NodePort" if FIRST_NODE_PORT <= site.port <= LAST_NODE_PORT else "LoadBalancer"


def _secrets(home: Home) -> dict[str, dict[str, str]]:
    """The authorities' keys and the administrator's stay at home."""
    keys = home.keys

    def signer(name: str) -> dict[str, str]:
        return {"cert.pem": keys[name].certificate.read_text(), "key.pem": keys[name].key.read_text()}

    def tls(name: str) -> dict[str, str]:
        pair = keys[f"{name}-tls"]
        files = {"tls.crt": pair.certificate, "tls.key": pair.key, "ca.crt": keys["tls-ca"].certificate}
        return {entry: path.read_text() for entry, path in files.items()}

    authority = {"ca.pem": keys["ca"].certificate.read_text()}
    readers = "".join(each.tls_authority for each in home.charter.members.values())
    return {
        "ballot": {"key": keys.secret("ballot")},
        "identity": signer("client")
        | {"profile.yaml": access.connection_profile(home, home.settings.internal_host)},
        "stores": access.store_files(home),
        "chaincode": tls("chaincode"),
        "peer": signer("peer") | authority | tls("peer"),
        "orderer": signer("orderer") | authority | tls("orderer"),
        "store": tls("store") | {"readers.crt": readers, "s3.json": _accounts(keys.secret("store-password"))},
    }


def _accounts(password: str) -> str:
    """Only members get past the TLS handshake. Admin lets the owner's first write create the bucket."""
    owner = {
        "name": access.OWNER,
        "credentials": [{"accessKey": access.OWNER, "secretKey": password}],
        "actions": ["Admin"],
    }
    return json.dumps({"identities": [owner, {"name": "anonymous", "actions": [f"Read:{access.BUCKET}"]}]})


def _servers(home: Home) -> list[dict[str, Any]]:
    return [
        {
            "sequence": each.sequence,
            "tag": each.version,
            "packageId": package_id(package_of(home, each.sequence)),
        }
        for each in home.definitions
    ]


def _read_graph(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_SECRET_BYTES:
        raise InputError(
            f"{path}: not one file of at most 1 MiB, which is what a Secret holds. Correct `graph` in "
            f"{SETTINGS}, or put the graph on a volume and set graph.claim and graph.path under `values`."
        )
    return path.read_bytes()


def _object(kind: str, name: str, **content: dict[str, str]) -> dict[str, Any]:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **content}


def _encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()
