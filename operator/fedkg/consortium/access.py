"""How a member reaches its peer and everyone's stores, from its pods or from its administrator's machine."""

import json
from pathlib import Path

from fedkg.atomic import write_atomically
from fedkg.consortium.home import Home, write_document
from fedkg.manifest.endpoints import FabricLedgerSettings, S3StoreSettings
from fedkg.manifest.member import MemberConfig

BUCKET = "fedkg"
OWNER = "owner"
LOCAL_FILES = Path("keys/stores")


def connection_profile(home: Home, host: str) -> str:
    authority = {"pem": home.keys["tls-ca"].certificate.read_text()}
    peer = {"url": f"grpcs://{host}:{home.settings.port_of('peer')}", "tlsCACerts": authority}
    organisation = {"mspid": home.member, "peers": ["peer"]}
    return json.dumps({"organizations": {home.member: organisation}, "peers": {"peer": peer}})


def store_files(home: Home) -> dict[str, str]:
    """What `stores` expects in its folder."""
    client, theirs = home.keys["client-tls"], home.keys.folder / "aws-credentials"
    ours = (
        f"[{OWNER}]\naws_access_key_id={OWNER}\naws_secret_access_key={home.keys.secret('store-password')}\n"
    )
    files = {f"{each.member}.pem": each.tls_authority for each in home.acquaintances}
    files |= {f"{name}.pem": each.ca.read_text() for name, each in home.settings.stores.items() if each.ca}
    return files | {
        "client.crt": client.certificate.read_text(),
        "client.key": client.key.read_text(),
        "credentials": ours + (theirs.read_text() if theirs.exists() else ""),
    }


def stores(home: Home, folder: Path, own_host: str) -> dict[str, S3StoreSettings]:
    """A member's TLS certificate lets it read, so no password is exchanged. Writing takes the owner's."""
    common = {"kind": "s3", "bucket": BUCKET, "region": "us-east-1"}
    client = {"client_certificate": folder / "client.crt", "client_key": folder / "client.key"}
    found = {}
    for each in home.acquaintances:
        login = {"profile": OWNER} if each.member == home.member else {"anonymous": True}
        host = own_host if each.member == home.member else each.host
        place = {"endpoint": f"https://{host}:{each.port_of('store')}", "ca": folder / f"{each.member}.pem"}
        found[each.member] = S3StoreSettings.model_validate(common | client | login | place)
    for name, own in home.settings.stores.items():
        found[name] = own.model_copy(update={"ca": own.ca and folder / f"{name}.pem"})
    return {
        name: each.model_copy(update={"credentials": folder / "credentials"}) if each.profile else each
        for name, each in found.items()
    }


def write_member_config(home: Home) -> None:
    """For `fedkg doctor`, `status` and `audit`. Its paths are relative, so the home can be moved."""
    for name, content in store_files(home).items():
        write_atomically(home.folder / LOCAL_FILES / name, content.encode())
    write_atomically(home.folder / "connection.json", connection_profile(home, home.settings.host).encode())
    config = MemberConfig(
        api_version="fedkg.io/v1alpha1",
        kind="MemberConfig",
        member=home.member,
        ledger=FabricLedgerSettings(kind="fabric", profile=Path("connection.json"), msp=Path("keys/client")),
        stores=dict(stores(home, LOCAL_FILES, home.settings.host)),
        graph=home.settings.graph,
        read=home.settings.values.get("graph", {}).get("read", {}),
    )
    write_document(home.folder / "member.yaml", config)
