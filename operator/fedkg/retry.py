"""The one way in which anything is tried again."""

import math
import sys
from collections.abc import Callable
from typing import TypeVar

import tenacity

from fedkg.errors import FedkgError, InputError

Result = TypeVar("Result")


def not_bad_input(error: BaseException) -> bool:
    """A failure that we know, and that waiting may cure."""
    return isinstance(error, FedkgError) and not isinstance(error, InputError)


def retry(
    action: Callable[[], Result],
    *,
    when: Callable[[BaseException], bool],
    pauses: tuple[float, float],
    patience: float = math.inf,
    tries: int = sys.maxsize,
    tell: Callable[[BaseException, float], None] = lambda error, seconds: None,
) -> Result:
    """Try at least once. After `patience` seconds, or that many `tries`, the last failure is raised.

    The pause doubles from the first of `pauses` up to the second. Before each, `tell` gets the failure and
    the seconds spent so far.
    """

    def before_pause(state: tenacity.RetryCallState) -> None:
        if state.outcome and (error := state.outcome.exception()):
            tell(error, state.seconds_since_start or 0)

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(when),
        wait=tenacity.wait_exponential(multiplier=pauses[0], max=pauses[1]),
        stop=tenacity.stop_after_delay(patience) | tenacity.stop_after_attempt(tries),
        before_sleep=before_pause,
        reraise=True,
    )(action)
