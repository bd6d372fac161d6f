"""Federated averaging in Flower with no training. The server prints the time at which each round ends."""

import time

import numpy as np
from flwr.app import ArrayRecord, Context, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp
from flwr.serverapp import Grid, ServerApp
from flwr.serverapp.strategy import FedAvg

client = ClientApp()
server = ServerApp()


@client.train()
def train(message: Message, context: Context) -> Message:
    reply = RecordDict({"arrays": message.content["arrays"], "metrics": MetricRecord({"num-examples": 1})})
    return Message(reply, reply_to=message)


@client.evaluate()
def evaluate(message: Message, context: Context) -> Message:
    return Message(RecordDict({"metrics": MetricRecord({"num-examples": 1, "loss": 0.0})}), reply_to=message)


@server.main()
def main(grid: Grid, context: Context) -> None:
    members, weights, rounds = (int(context.run_config[name]) for name in ("members", "weights", "rounds"))
    strategy = FedAvg(min_train_nodes=members, min_evaluate_nodes=members, min_available_nodes=members)
    strategy.start(
        grid=grid,
        initial_arrays=ArrayRecord([np.random.default_rng(0).random(weights, np.float32)]),
        num_rounds=rounds,
        evaluate_fn=lambda number, arrays: print(f"round {number} ended at {time.time()}", flush=True),
    )
