"""The terms of a simulation: from a manifest, or else the defaults over the relations that members share."""

import logging
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.graph.names import unmapped_relations
from fedkg.manifest.document import describe, read_document
from fedkg.manifest.federation import Federation, FederationSpec
from fedkg.model.blueprint import ModelSettings
from fedkg.simulate.alignment import require_common_ground, shared_relations
from fedkg_chaincode.rules.records import Terms

log = logging.getLogger(__name__)

MANIFEST_FILE = "federation.yaml"
_MESSAGES_SHOWN = 5


def simulation_spec(
    folder: Path, graphs: Mapping[str, Graph], seed: int, manifest: Path | None, in_force: Terms | None = None
) -> FederationSpec:
    """`in_force` are the terms of an earlier start of the same run."""
    if manifest is None and not (folder / MANIFEST_FILE).exists():
        earlier = [each["name"] for each in in_force["relations"]] if in_force else []
        own = {relation for graph in graphs.values() for relation in graph.relations}
        relations = earlier if set(earlier) == own else shared_relations(graphs)
        require_common_ground(folder, graphs, relations)
        spec = _default_spec(folder, graphs, relations, seed)
    else:
        manifest = manifest or folder / MANIFEST_FILE
        spec = read_document(manifest, Federation).spec
        if unmatched := sorted(graphs.keys() ^ set(spec.members)):
            raise InputError(
                f"{manifest}: its members and the graphs in {folder} differ in {', '.join(unmatched)}. "
                "List exactly the graphs' file names, without their extensions."
            )
        require_common_ground(folder, graphs, spec.blueprint().relations)
    for member, graph in graphs.items():
        messages = unmapped_relations(graph, spec.blueprint().relations)
        for message in messages[:_MESSAGES_SHOWN]:
            log.warning("%s: %s", member, message)
        if more := messages[_MESSAGES_SHOWN:]:
            log.warning("%s: %d more of its relations are not the federation's.", member, len(more))
    return spec


def with_model(spec: FederationSpec, sharing: str | None, encoder: str | None) -> FederationSpec:
    model = spec.model.model_dump(exclude_unset=True)
    if sharing is not None:
        model["sharing"] = sharing
    if encoder is not None:
        model |= spec.model.encoder_fields(encoder)
    try:
        return spec.model_copy(update={"model": ModelSettings.model_validate(model)})
    except ValidationError as error:
        raise InputError(f"These are not settings of the model.\n{describe(error)}") from error


def _default_spec(
    folder: Path, graphs: Mapping[str, Graph], relations: list[str], seed: int
) -> FederationSpec:
    try:
        return FederationSpec.model_validate(
            {"members": list(graphs), "relations": [{"name": name} for name in relations], "seed": seed}
        )
    except ValidationError as error:
        raise InputError(f"{folder}: these graphs cannot form a federation.\n{describe(error)}") from error
