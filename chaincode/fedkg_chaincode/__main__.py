"""The contract as a Fabric chaincode service: `python -m fedkg_chaincode`."""

from fedkg_chaincode.hosting import run_contract
from fedkg_chaincode.server import serve

serve(run_contract)
