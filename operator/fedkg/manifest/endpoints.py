"""Where a member finds the ledger and the stores."""

from typing import Annotated, Literal

from pydantic import Field

from fedkg.manifest.document import LocalPath, Section


class EmbeddedLedgerSettings(Section):
    kind: Literal["embedded"] = Field(description="A SQLite file, for members on one machine.")
    path: LocalPath = Field(description="The ledger's file. The first member to start creates it.")


class FabricLedgerSettings(Section):
    kind: Literal["fabric"] = Field(description="A channel of a Hyperledger Fabric network.")
    profile: LocalPath = Field(description="The connection profile.")
    msp: LocalPath = Field(description="This member's MSP folder, with signcerts/ and keystore/.")
    channel: str = Field(default="fedkg", description="The channel's name.")
    chaincode: str = Field(default="fedkg", description="The chaincode's name.")


class FolderStoreSettings(Section):
    kind: Literal["folder"] = Field(description="A folder, for members on one machine.")
    path: LocalPath = Field(description="The folder.")


class S3StoreSettings(Section):
    kind: Literal["s3"] = Field(description="A bucket on any S3 server.")
    endpoint: str | None = Field(default=None, description="The server's URL. With none, Amazon S3.")
    bucket: str = Field(description="The bucket.")
    prefix: str = Field(default="", description="Put before every key.")
    region: str | None = Field(default=None, description="The bucket's region.")
    ca: LocalPath | None = Field(
        default=None, description="PEM file of the authority behind the server's TLS."
    )
    profile: str | None = Field(
        default=None, description="AWS profile. With none, the usual credential chain."
    )
    credentials: LocalPath | None = Field(
        default=None, description="The AWS credentials file that holds the profile, if not the usual one."
    )
    anonymous: bool = Field(default=False, description="Send no credentials.")
    client_certificate: LocalPath | None = Field(
        default=None, description="PEM file of our certificate, for a server that asks for one."
    )
    client_key: LocalPath | None = Field(
        default=None, description="PEM file of its key, unless the certificate's file holds that too."
    )


class FastDFSStoreSettings(Section):
    kind: Literal["fastdfs"] = Field(description="A FastDFS group.")
    trackers: list[Annotated[str, Field(pattern=r"^\S+:[0-9]{1,5}$")]] = Field(
        min_length=1, description="Trackers, each as host:port."
    )
    group: str = Field(
        pattern=r"^[A-Za-z0-9_-]{1,16}$", description="The group that holds this member's files."
    )


LedgerSettings = Annotated[EmbeddedLedgerSettings | FabricLedgerSettings, Field(discriminator="kind")]
StoreSettings = Annotated[
    FolderStoreSettings | S3StoreSettings | FastDFSStoreSettings, Field(discriminator="kind")
]
