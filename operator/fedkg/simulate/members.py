"""Read the folder MEMBERS."""

import logging
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph.advice import MappingNeeded
from fedkg.graph.core import Graph
from fedkg.graph.folders import find_members, not_members
from fedkg.graph.options import mapping_file
from fedkg.graph.read import read_graph
from fedkg.simulate.folder import SHARED

log = logging.getLogger(__name__)


def read_members(members: Path, out: Path) -> tuple[dict[str, Path], dict[str, Graph]]:
    if out.resolve().is_relative_to(members.resolve()):
        raise InputError(f"{out}: inside {members} it would be read as a member. Choose a folder outside it.")
    paths = find_members(members)
    for note in not_members(members):
        log.warning("%s", note)
    if len(paths) < 2:
        raise InputError(
            f"{members}: a federation needs two graphs or more. For one graph, use `fedkg train`."
        )
    if SHARED in paths:
        raise InputError(
            f"{paths[SHARED]}: the name {SHARED} is kept for the ledger and the stores. Rename it."
        )
    graphs = {member: _read_member(path) for member, path in paths.items()}
    for member, graph in graphs.items():
        for note in graph.notes:
            log.warning("%s: %s", member, note)
    return paths, graphs


def _read_member(path: Path) -> Graph:
    """A simulation takes no flags for reading, so each cure must name the member's mapping file."""
    try:
        return read_graph(path)
    except MappingNeeded as error:
        raise error.without_flags() from None
    except InputError as error:
        if " --" not in str(error):
            raise
        raise InputError(f"{error}\nHere, give such flags as keys in {mapping_file(path)}.") from None
