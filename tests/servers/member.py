"""`fedkg member run` with a learner that needs no torch, and with points at which a test can hold it.

A file named `hold` beside the config file names the point: `see PHASE`, on first seeing that phase, or
`send OPERATION`, with the work done and not yet on the ledger. The member then writes those words to `held`,
and stays there for as long as `hold` names that point.
"""

import logging
import sys
import time
from pathlib import Path
from unittest.mock import patch

from fedkg.atomic import write_atomically
from fedkg.ledger.fabric import FabricLedger
from fedkg.manifest.document import read_document
from fedkg.manifest.member import MemberConfig
from fedkg.member.loop import run_member
from tests.doubles import QuickLearner


def pass_point(folder, point):
    def is_held():
        try:
            return (folder / "hold").read_text() == point
        except FileNotFoundError:
            return False

    if is_held():
        write_atomically(folder / "held", point.encode())
        while is_held():
            time.sleep(0.05)


def main(config):
    class HeldLedger(FabricLedger):
        def query(self, operation, arguments):
            answer = super().query(operation, arguments)
            if operation == "view":
                pass_point(config.parent, f"see {answer['head']['phase']}")
            return answer

        def submit(self, operation, arguments, request_id=None):
            pass_point(config.parent, f"send {operation}")
            super().submit(operation, arguments, request_id)

    logging.basicConfig(format="%(created)f %(message)s")
    logging.getLogger("fedkg").setLevel(logging.INFO)
    with patch("fedkg.ledger.fabric.FabricLedger", HeldLedger):
        run_member(read_document(config, MemberConfig), QuickLearner)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
