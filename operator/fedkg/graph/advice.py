"""Refusals that come with mappings, each of which has been tried on the file."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph.core import Triple
from fedkg.graph.options import ReadOptions, Unclear, mapping_file
from fedkg.graph.text import caption


class MappingNeeded(InputError):
    def __init__(
        self,
        graph: Path,
        refusal: Unclear,
        read: Callable[[ReadOptions], Sequence[Triple]],
        given: ReadOptions,
    ) -> None:
        self._graph, (self._cause, *self._details) = graph, str(refusal).splitlines()
        self._tried = list(_tried([proposal.over(given) for proposal in refusal.proposals], read))
        lines = [f"Try: {options.as_flags()}\n  It reads {result}" for options, result in self._tried]
        if self._tried:
            kept = f"in {mapping_file(graph)}, or under `read` in a member's configuration"
            lines.append(f"To keep it for every command, put this {kept}: {self._tried[0][0].as_yaml()}")
        super().__init__("\n".join([self._cause, *lines, *self._details]))

    def without_flags(self) -> InputError:
        """For a command that reads several graphs, and so takes their mappings from files."""
        file = mapping_file(self._graph)
        lines = [
            f"Try, in {file}: {options.as_yaml()}\n  It reads {result}" for options, result in self._tried
        ]
        return InputError(
            "\n".join([self._cause, *(lines or [f"A mapping goes in {file}."]), *self._details])
        )


def _tried(
    proposals: Sequence[ReadOptions], read: Callable[[ReadOptions], Sequence[Triple]]
) -> Iterator[tuple[ReadOptions, str]]:
    for options in proposals:
        try:
            links = [link for link in read(options) if link.head != link.tail]
        except InputError:
            continue
        if links:
            yield options, f"{len(links):,} links, such as: {' → '.join(map(caption, links[0]))}"
