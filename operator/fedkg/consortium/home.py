"""An institution's home folder: its settings, its keys and what it last learned of the consortium."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import Field

from fedkg.atomic import write_atomically
from fedkg.consortium.bundle import Bundle, Label, Site
from fedkg.consortium.charter import Charter, Definition
from fedkg.consortium.keys import Keys
from fedkg.errors import InputError
from fedkg.manifest.document import LocalPath, Section, read_document
from fedkg.manifest.endpoints import S3StoreSettings

SETTINGS = "institution.yaml"
CERTIFIED = ("member", "host", "port", "namespace", "release")
"""These are in the certificates or in the chaincode's packages."""


class Settings(Site):
    context: str
    """kubectl's name for the cluster, so that the keys never go to another."""
    namespace: Label
    release: Label
    graph: LocalPath
    stores: dict[str, S3StoreSettings] = Field(default={})
    """Of the members that use an S3 server of their own."""
    values: dict[str, Any] = Field(default={})
    """Chart values, which override those that the commands set."""

    @property
    def internal_host(self) -> str:
        """By which its pods reach its own servers. Not every load balancer turns traffic back."""
        return f"{self.release}-public.{self.namespace}.svc"


class Home:
    def __init__(self, folder: Path) -> None:
        if not (folder / SETTINGS).exists():
            raise InputError(
                f"{folder / SETTINGS}: no such file. Run this in the folder in which you ran "
                "`fedkg consortium init`, or name that folder with --home."
            )
        self.folder = folder.absolute()
        self.settings = read_document(folder / SETTINGS, Settings)
        self.member = self.settings.member
        self.keys = Keys(self.folder / "keys", self.member)
        self.bundle_path = folder / f"{self.member}.bundle.yaml"
        self.charter_path = folder / "current-charter.yaml"
        self._upgrade_path = folder / "upgrade.yaml"

    @classmethod
    def create(cls, folder: Path, settings: Settings) -> "Home":
        """A folder that is a home already keeps its keys and its settings."""
        if not (folder / SETTINGS).exists():
            write_document(folder / SETTINGS, settings)
        home = cls(folder)
        for field in CERTIFIED:
            if (before := getattr(home.settings, field)) != getattr(settings, field):
                raise InputError(
                    f"{folder}: this is the home of an institution whose {field} is {before}. "
                    "For other settings, start in an empty folder."
                )
        home.issue()
        return home

    def issue(self, renew: bool = False) -> None:
        if self.bundle_path.exists() and not self.keys["ca"].key.exists():
            raise InputError(f"{self.keys.folder}: the keys are missing. Restore them from your backup.")
        self.keys.issue([self.settings.host, self.settings.internal_host], self.settings.namespace, renew)
        self.bundle.write_msp(self.keys["admin"].folder)
        write_document(self.bundle_path, self.bundle)

    @property
    def bundle(self) -> Bundle:
        return Bundle(
            member=self.member,
            host=self.settings.host,
            port=self.settings.port,
            authority=self.keys["ca"].certificate.read_text(),
            tls_authority=self.keys["tls-ca"].certificate.read_text(),
            orderer_certificate=self.keys["orderer-tls"].certificate.read_text(),
        )

    @property
    def has_joined(self) -> bool:
        return self.charter_path.exists()

    @property
    def charter(self) -> Charter:
        if not self.has_joined:
            raise InputError(f"{self.member} has joined no consortium. Run `fedkg consortium join` first.")
        return read_document(self.charter_path, Charter)

    def is_news(self, charter: Charter) -> bool:
        """An older file must not replace what the ledger has said since."""
        return not self.has_joined or charter.sequence > self.charter.sequence

    def keep_charter(self, charter: Charter) -> None:
        for name, bundle in charter.members.items():
            write_document(self.folder / f"members/{name}.yaml", bundle)
        write_document(self.charter_path, charter)

    @property
    def acquaintances(self) -> list[Bundle]:
        """Members past and present. An audit still reads the store of one that has left."""
        return [read_document(path, Bundle) for path in sorted(self.folder.glob("members/*.yaml"))]

    @property
    def definitions(self) -> list[Definition]:
        """The chaincode in force, then the upgrade that this institution approves, if there is one."""
        current = self.charter.chaincode
        upgrade = read_document(self._upgrade_path, Definition) if self._upgrade_path.exists() else current
        return [current, upgrade] if upgrade.sequence > current.sequence else [current]

    def keep_upgrade(self, definition: Definition) -> None:
        write_document(self._upgrade_path, definition)


def write_document(path: Path, document: Section) -> None:
    fields = document.model_dump(mode="json", by_alias=True)
    write_atomically(path, yaml.safe_dump(fields, sort_keys=False).encode())
