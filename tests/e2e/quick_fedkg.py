"""The `fedkg` command with a quick learner, slowed so that Prometheus sees each round. One member poisons."""

import os
import sys
import time
from types import SimpleNamespace

from fedkg.cli import main
from fedkg.model.interface import Update
from tests.doubles import QuickLearner


class PacedLearner(QuickLearner):
    def train(self, weights, turn):
        time.sleep(2)
        update = super().train(weights, turn)
        if os.environ.get("POISON"):
            return Update({name: -3 * array for name, array in self.target.items()}, update.samples)
        return update


if __name__ == "__main__":
    sys.modules["fedkg.tasks.learner"] = SimpleNamespace(GraphLearner=PacedLearner)
    main()
