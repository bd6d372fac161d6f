"""Read the organisations out of a channel's configuration."""

from dataclasses import dataclass
from typing import Literal

from fabric_protos.common.configtx_pb2 import Config, ConfigGroup
from fabric_protos.common.configuration_pb2 import OrdererAddresses
from fabric_protos.msp.msp_config_pb2 import FabricMSPConfig, MSPConfig


@dataclass(frozen=True)
class Organisation:
    msp_id: str
    authorities: bytes
    tls_authorities: bytes
    orderers: list[str]


def read_organisations(config: Config, section: Literal["Application", "Orderer"]) -> list[Organisation]:
    found = map(_read_organisation, config.channel_group.groups[section].groups.values())
    return sorted(found, key=lambda each: each.msp_id)


def _read_organisation(group: ConfigGroup) -> Organisation:
    values = {name: each.value for name, each in group.values.items()}
    msp = FabricMSPConfig.FromString(MSPConfig.FromString(values.get("MSP", b"")).config)
    return Organisation(
        msp_id=msp.name,
        authorities=b"".join([*msp.root_certs, *msp.intermediate_certs]),
        tls_authorities=b"".join([*msp.tls_root_certs, *msp.tls_intermediate_certs]),
        orderers=list(OrdererAddresses.FromString(values.get("Endpoints", b"")).addresses),
    )
