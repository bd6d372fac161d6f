"""A manifest's terms in the form that the ledger holds: sorted, and with no floating point."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

from pydantic import ValidationError

from fedkg.errors import FedkgError, InputError
from fedkg.manifest.document import describe
from fedkg.manifest.federation import FederationSpec, Rules
from fedkg.model.blueprint import ModelSettings
from fedkg_chaincode.rules.records import ONE, Terms
from fedkg_chaincode.rules.shapes import RULE_FIELDS

_FRACTIONS = [field.alias for field in Rules.model_fields.values() if field.annotation is float]
_UPGRADES = {"model": "found a new federation", "rules": "set rules.version to 2"}


def to_terms(spec: FederationSpec, in_force: Terms | None = None) -> Terms:
    """What the manifest omits takes its value from `in_force`, so that a new default changes no terms."""
    written = spec.model_dump(by_alias=True, exclude_unset=True)
    if in_force:
        inherited = from_terms(in_force).model_dump(by_alias=True)
        sections = {name: inherited[name] | written.get(name, {}) for name in ("model", "rules")}
        spec = FederationSpec.model_validate(inherited | written | sections)
    terms = spec.model_dump(by_alias=True)
    terms["members"].sort()
    terms["relations"] = [
        {**relation, "acyclic": int(relation["acyclic"]), "symmetric": int(relation["symmetric"])}
        for relation in sorted(terms["relations"], key=lambda relation: relation["name"])
    ]
    terms["model"] = spec.model.to_stored()
    terms["rules"].update({name: round(terms["rules"][name] * ONE) for name in _FRACTIONS})
    if spec.rules.version == 1:
        terms["rules"] = {name: terms["rules"][name] for name in RULE_FIELDS}
    for section in ("model", "rules"):
        if newer := sorted(written.get(section, {}).keys() - terms[section].keys() - {"version"}):
            raise InputError(
                f"{section}.{newer[0]} does not exist under {section}.version 1, which these terms have. "
                f"Remove it, or {_UPGRADES[section]}."
            )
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
