"""The terms of a simulation: from a manifest, or else the defaults over the members' own relations."""

import logging
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.graph.names import unmapped_relations
from fedkg.manifest.document import describe, read_document
from fedkg.manifest.federation import Federation, FederationSpec
from fedkg.model.blueprint import ENCODER, ENCODER_REVISION, ModelSettings

log = logging.getLogger(__name__)

MANIFEST_FILE = "federation.yaml"


def simulation_spec(
    folder: Path, graphs: Mapping[str, Graph], seed: int, manifest: Path | None
) -> FederationSpec:
    if manifest is None and not (folder / MANIFEST_FILE).exists():
        return _default_spec(folder, graphs, seed)
    manifest = manifest or folder / MANIFEST_FILE
    spec = read_document(manifest, Federation).spec
    if unmatched := sorted(graphs.keys() ^ set(spec.members)):
        raise InputError(
            f"{manifest}: its members and the graphs in {folder} differ in {', '.join(unmatched)}. "
            "List exactly the graphs' file names, without their extensions."
        )
    agreed = spec.blueprint().relations
    for member, graph in graphs.items():
        if set(graph.relations).isdisjoint(agreed):
            raise InputError(
                f"{manifest}: the graph of {member} has none of its relations. "
                f"Add some of the graph's own, such as {graph.relations[0]}, or rename them in the graph."
            )
        for message in unmapped_relations(graph, agreed):
            log.warning("%s: %s", member, message)
    return spec


def with_model(spec: FederationSpec, sharing: str | None, encoder: str | None) -> FederationSpec:
    """`encoder` is NAME or NAME@REVISION. Another encoder than the pinned ones starts at its latest."""
    model = spec.model.model_dump()
    if sharing is not None:
        model["sharing"] = sharing
    if encoder is not None:
        name, _, revision = encoder.partition("@")
        pinned = {ENCODER: ENCODER_REVISION, spec.model.encoder: spec.model.encoder_revision}
        name = "none" if name.casefold() == "none" else name
        model |= {"encoder": name, "encoder_revision": revision or pinned.get(name, "main")}
    try:
        return spec.model_copy(update={"model": ModelSettings.model_validate(model)})
    except ValidationError as error:
        raise InputError(f"These are not settings of the model.\n{describe(error)}") from error


def _default_spec(folder: Path, graphs: Mapping[str, Graph], seed: int) -> FederationSpec:
    relations = sorted({relation for graph in graphs.values() for relation in graph.relations})
    try:
        return FederationSpec.model_validate(
            {"members": list(graphs), "relations": [{"name": name} for name in relations], "seed": seed}
        )
    except ValidationError as error:
        raise InputError(f"{folder}: these graphs cannot form a federation.\n{describe(error)}") from error
