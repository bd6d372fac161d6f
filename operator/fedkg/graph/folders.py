"""Which files of a folder make up a GRAPH or MEMBERS, and which are passed over."""

from collections.abc import Sequence
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph.options import MAPPING_FILE
from fedkg.graph.reading import some
from fedkg.graph.sources import SUFFIXES

_NOTICES = {"readme", "source", "license", "licence", "notice"}
_PARTS = ("train", "valid", "test", "items")


def files_of(graph: Path, part: str) -> list[Path]:
    """The files of one part of a GRAPH. Those that belong to no part go with "train"."""
    if not graph.is_dir():
        return [graph] if part == "train" else []
    files = [path for path in _entries(graph) if _is_graph_file(path)]
    named = [path for path in files if _part(path) == part]
    others = [path for path in files if _part(path) not in _PARTS]
    # Alone in its folder, a table of items is the graph.
    alone = [path for path in files if _part(path) == "items" and not others]
    return named if named or part != "train" else others or alone


def passed_over(graph: Path) -> list[str]:
    """A note for each reason that something in a GRAPH's folder is not read."""
    if not graph.is_dir():
        return []
    read = files_of(graph, "train")
    is_split = any(_part(path) == "train" for path in read)
    left = [path for path in _entries(graph) if path not in read]
    files = list(filter(_is_graph_file, left))
    reasons = {
        "sub-folders are not read. Move their files up": [path for path in left if path.is_dir()],
        "no format that fedkg reads": [path for path in left if not path.is_dir() and path not in files],
        "beside train.*, which alone is the graph": [path for path in files if _part(path) not in _PARTS],
        "test.* and valid.* are held-out links. To add them to the graph, rename them": [
            path for path in files if _part(path) in ("test", "valid") and not is_split
        ],
    }
    return [_note(graph, paths, reason) for reason, paths in reasons.items() if paths]


def find_members(folder: Path) -> dict[str, Path]:
    """Each member's GRAPH, by the member's name."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder. Give a folder with one graph for each member.")
    members: dict[str, Path] = {}
    for path in _entries(folder):
        name = path.name if path.is_dir() else path.stem
        if (path.is_dir() or _is_graph_file(path)) and members.setdefault(name, path) != path:
            raise InputError(f"{members[name]} and {path} are both member {name}. Rename or remove one.")
    return members


def not_members(folder: Path) -> list[str]:
    members = find_members(folder)
    left = [path for path in _entries(folder) if path not in members.values()]
    # A mapping whose member is misspelt would otherwise do nothing in silence.
    left += [
        path
        for path in folder.glob(f"*.{MAPPING_FILE}")
        if path.name[: -len(MAPPING_FILE) - 1] not in members
    ]
    return [_note(folder, left, "no graph, and no member's mapping")] if left else []


def _entries(folder: Path) -> list[Path]:
    """All but hidden and lock files, notices, and fedkg's own settings."""
    return [
        path
        for path in sorted(folder.iterdir())
        if not path.name.startswith((".", "~$", "__"))
        and not path.name.endswith((MAPPING_FILE, "federation.yaml"))
        if path.is_dir() or path.stem.casefold() not in _NOTICES or path.suffix.lower() not in (".md", "")
    ]


def _is_graph_file(path: Path) -> bool:
    stem, suffix = path.stem.casefold(), path.suffix.lower()
    is_own = (suffix == ".json" and "decisions" in stem) or (suffix == ".txt" and stem in _NOTICES)
    return suffix in SUFFIXES and not is_own and not path.is_dir()


def _part(path: Path) -> str:
    return path.name.partition(".")[0].casefold()


def _note(folder: Path, paths: Sequence[Path], reason: str) -> str:
    return f"{folder}: passed over {some([path.name for path in paths], 20)}: {reason}"
