"""One organisation's peers as one: fail over between them, never read backwards, and wait for events."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from fedkg.ledger.fabric.gateway import CALL_SECONDS, Checkpoint, EventStream, Gateway
from fedkg.ledger.interface import LedgerUnreachable

RECONNECT_SECONDS = 0.3

Result = TypeVar("Result")


class Peers:
    def __init__(self, gateways: Sequence[Gateway], chaincode: str) -> None:
        self._gateways = gateways
        self._chaincode = chaincode
        self._current = gateways[0]
        self._changed = threading.Condition()
        self._latest: Checkpoint | None = None
        self._first_unseen_block = 0
        self._stream: EventStream | None = None

    def call(self, request: Callable[[Gateway], Result]) -> Result:
        """Put a request to the peer in use, then to each of the others while they are unreachable."""
        failures = []
        for gateway in sorted(self._gateways, key=lambda each: each is not self._current):
            try:
                self._prepare(gateway)
                return request(gateway)
            except LedgerUnreachable as failure:
                failures.append(str(failure))
        raise LedgerUnreachable("\n".join(failures))

    def note(self, checkpoint: Checkpoint) -> None:
        """Take note of a committed transaction. No peer is used before it has that one."""
        with self._changed:
            self._latest = max(checkpoint, self._latest or checkpoint)
            self._changed.notify_all()

    def wait(self, seconds: float) -> bool:
        """Wait for a transaction in a block that no earlier wait saw, whatever breaks in between."""
        deadline = time.monotonic() + seconds
        while True:
            if self._stream is None:
                with suppress(LedgerUnreachable):
                    self.call(self._subscribe)
            with self._changed:
                if not self._has_news():
                    remaining = deadline - time.monotonic()
                    self._changed.wait(remaining if self._stream else min(remaining, RECONNECT_SECONDS))
                if self._latest and self._has_news():
                    self._first_unseen_block = self._latest.block + 1
                    return True
            if time.monotonic() >= deadline:
                return False

    def close(self) -> None:
        for gateway in self._gateways:
            gateway.close()

    def _has_news(self) -> bool:
        return self._latest is not None and self._latest.block >= self._first_unseen_block

    def _prepare(self, gateway: Gateway) -> None:
        if not self._first_unseen_block:
            self._first_unseen_block = gateway.height()
        if gateway is self._current:
            return
        if self._latest:
            gateway.commit_status(self._latest.transaction_id, CALL_SECONDS)
        self._current = gateway
        # One peer's events say nothing of what another can show yet.
        if stream := self._stream:
            stream.cancel()

    def _subscribe(self, gateway: Gateway) -> None:
        gateway.height()  # Opening a stream does not tell whether the peer is up.
        self._stream = gateway.events(self._chaincode, self._first_unseen_block)
        threading.Thread(target=self._listen, args=(self._stream,), daemon=True).start()

    def _listen(self, stream: EventStream) -> None:
        for checkpoint in stream:
            self.note(checkpoint)
        time.sleep(RECONNECT_SECONDS)
        with self._changed:
            self._stream = None
            self._changed.notify_all()
