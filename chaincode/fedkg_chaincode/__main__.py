"""The contract as a Fabric chaincode service: `python -m fedkg_chaincode`."""

from fedkg_chaincode.fabric.adapter import run_contract
from fedkg_chaincode.fabric.server import serve

serve(run_contract)
