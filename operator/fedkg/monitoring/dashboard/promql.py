"""Pieces of queries. Each aggregates the pod away, so that a line runs on across a restart."""

from collections.abc import Iterable

WINDOW = "10m"
"""Rounds are minutes apart, so a shorter window would mostly be empty."""


def series(name: str, *matchers: str) -> str:
    return (
        "fedkg_" + name + "{" + ", ".join(('federation="$federation"', 'member="$member"', *matchers)) + "}"
    )


def current(name: str, *matchers: str, by: str = "") -> str:
    return _highest(series(name, *matchers), by)


def last_known(name: str, *matchers: str, by: str = "") -> str:
    """Also after `fedkg member run` has finished and exited."""
    earlier = _highest(f"last_over_time({series(name, *matchers)}[$__range])", by)
    return f"({current(name, *matchers, by=by)} or on () {earlier})"


def increase(name: str, by: str) -> str:
    return f"sum by ({by}) (increase({series(name)}[{WINDOW}]))"


def mean(histogram: str, by: str) -> str:
    return f"{increase(f'{histogram}_sum', by)} / ({increase(f'{histogram}_count', by)} > 0)"


def slowest(histogram: str, by: str) -> str:
    """The 95th percentile. The comparison drops the NaN of a window with no calls."""
    return f"histogram_quantile(0.95, {increase(f'{histogram}_bucket', f'le, {by}')}) >= 0"


def first_true(conditions: Iterable[str]) -> str:
    """The position of the first condition that holds."""
    return "\nor ".join(f"(vector({number}) and ({each}))" for number, each in enumerate(conditions))


def or_else(subjects: str, word: str) -> str:
    """With no `subjects`, one of value 0 that is called `word`, so that good news differs from no data."""
    reporting = f"0 * {last_known('round')}"
    return f'({subjects})\nor on () label_replace({reporting}, "subject", "{word}", "", "")'


def _highest(query: str, by: str) -> str:
    return f"max by ({by}) ({query})" if by else f"max({query})"
