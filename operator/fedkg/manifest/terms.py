"""A manifest's terms in the form that the ledger holds: sorted, and with no floating point."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

from pydantic import ValidationError

from fedkg.errors import FedkgError
from fedkg.manifest.document import describe
from fedkg.manifest.federation import FederationSpec, Rules
from fedkg.model.blueprint import ModelSettings
from fedkg_chaincode.rules.records import ONE, Terms

_FRACTIONS = [field.alias for field in Rules.model_fields.values() if field.annotation is float]


def to_terms(spec: FederationSpec) -> Terms:
    terms = spec.model_dump(by_alias=True)
    terms["members"].sort()
    terms["relations"] = [
        {**relation, "acyclic": int(relation["acyclic"]), "symmetric": int(relation["symmetric"])}
        for relation in sorted(terms["relations"], key=lambda relation: relation["name"])
    ]
    terms["model"] = spec.model.to_stored()
    terms["rules"].update({name: round(terms["rules"][name] * ONE) for name in _FRACTIONS})
    return cast(Terms, terms)


def from_terms(terms: Terms) -> FederationSpec:
    try:
        return FederationSpec.model_validate(
            _as_written(terms) | {"model": ModelSettings.stored(terms["model"])}
        )
    except ValidationError as error:
        raise FedkgError(
            f"this fedkg cannot follow the ledger's terms; upgrade it.\n{describe(error)}"
        ) from error


def differences(ours: Terms, theirs: Terms) -> list[str]:
    """One line for each field that differs, such as `rules.maxRounds: 30 here, 40 there`."""
    here, there = dict(_fields(ours)), dict(_fields(theirs))
    return [
        f"{field}: {here.get(field, 'absent')} here, {there.get(field, 'absent')} there"
        for field in sorted(here | there)
        if here.get(field) != there.get(field)
    ]


def _as_written(terms: Terms) -> dict[str, Any]:
    rules = cast(Mapping[str, int], terms["rules"])
    return {
        **terms,
        "rules": {name: value / ONE if name in _FRACTIONS else value for name, value in rules.items()},
    }


def _fields(terms: Terms) -> Iterator[tuple[str, object]]:
    written = _as_written(terms)
    yield "seed", terms["seed"]
    for member in terms["members"]:
        yield f"members[{member}]", "listed"
    for relation in terms["relations"]:
        traits = [trait for trait in ("acyclic", "symmetric") if relation[trait]]
        yield f"relations[{relation['name']}]", " ".join(traits) or "listed"
    for section in ("model", "rules"):
        for name, value in written[section].items():
            yield f"{section}.{name}", value
