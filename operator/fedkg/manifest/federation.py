"""The `Federation` manifest: the terms that all members agree on. It holds nothing private."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from fedkg.manifest.document import Section
from fedkg.model.blueprint import Blueprint, ModelSettings
from fedkg_chaincode.rules.records import RULES_VERSION
from fedkg_chaincode.rules.shapes import MAX_MEMBERS, MAX_NAME, MAX_RELATIONS, NAME_CHARACTER

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME, pattern=f"^{NAME_CHARACTER}*$")]


class Relation(Section):
    name: Name = Field(description="The relation's name, as every member's graph spells it.")
    acyclic: bool = Field(default=False, description="Its links never form a cycle, as with prerequisites.")
    symmetric: bool = Field(default=False, description="A link from A to B also holds from B to A.")

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.acyclic and self.symmetric:
            raise ValueError("a relation cannot be both acyclic and symmetric")
        return self


class Rules(Section):
    version: int = Field(
        default=RULES_VERSION, ge=1, le=RULES_VERSION, description="Version of the contract's rules."
    )
    max_rounds: int = Field(default=60, ge=1, le=10_000, description="Stop after this round at the latest.")
    convergence_threshold: float = Field(
        default=0.01,
        ge=0,
        le=1,
        description="The model is final once a round moves its weights by less than this share, "
        "on a plateau or for the third time in a row.",
    )
    seats: int = Field(
        default=5,
        ge=1,
        le=50,
        description="Most seats in each half of the committee. A half has one for every four members, "
        "and at least three. A committee that trains too has all of them.",
    )
    min_trainers: int = Field(
        default=8,
        ge=1,
        le=MAX_MEMBERS,
        description="The committee trains too when fewer trainers than this would be left.",
    )
    max_consecutive_terms: int = Field(
        default=2,
        ge=1,
        le=100,
        description="Rounds in a row on the committee before a member must step down.",
    )
    enough_updates: int = Field(
        default=0,
        ge=0,
        le=MAX_MEMBERS,
        description="Accepted updates needed to aggregate. 0 means more than a third of the trainers'.",
    )
    max_attempts: int = Field(
        default=3, ge=1, le=10, description="Times a round may train before it is abandoned."
    )
    max_bias: float = Field(default=0.1, ge=0, le=1, description="Upper bound of the score bias bs.")
    norm_limit: float = Field(
        default=1.5, ge=1, le=1000, description="Updates are shortened to this multiple of the median norm."
    )
    sample_limit: float = Field(
        default=1, ge=1, le=1000, description="Sample counts are capped at this multiple of the median count."
    )
    suspension_rounds: int = Field(
        default=3, ge=0, le=1000, description="Rounds of a first suspension. The nth lasts n times as long."
    )
    extra_aggregators: int = Field(
        default=4,
        ge=0,
        le=MAX_MEMBERS,
        description="Members drawn to compute the aggregate beside the committee.",
    )
    work_seconds: int = Field(
        default=1800,
        ge=1,
        le=2_592_000,
        description="Deadline for training, for scoring and for aggregating.",
    )
    reveal_seconds: int = Field(default=120, ge=1, le=2_592_000, description="Deadline for revealing scores.")
    retain_rounds: int = Field(
        default=30,
        ge=2,
        le=10_000,
        description="Updates of this many latest rounds stay in storage. Global models always stay.",
    )
    server_rate: float = Field(default=1, ge=0.001, le=100, description="Multiplies the averaged step.")
    server_momentum: float = Field(
        default=0.6, ge=0, le=0.99, description="The share of the last round's step that is taken again."
    )
    min_progress: float = Field(
        default=0.001,
        ge=0.000001,
        le=1,
        description="The least gain in the members' validation MRR that counts as progress.",
    )
    patience: float = Field(
        default=0.35,
        ge=0,
        le=100,
        description="How far the weights may move without progress, as a share of their length, "
        "before steps shrink.",
    )
    rate_decay: float = Field(
        default=0.3,
        ge=0.001,
        le=0.99,
        description="Multiplies the steps in each further round without progress.",
    )


class FederationSpec(Section):
    members: list[Name] = Field(
        min_length=2, max_length=MAX_MEMBERS, description="The members. On Fabric, their MSP ids."
    )
    relations: list[Relation] = Field(
        min_length=1, max_length=MAX_RELATIONS, description="The relations that the shared model learns."
    )
    model: ModelSettings = Field(default=ModelSettings(), description="The shared model's settings.")
    seed: int = Field(default=0, ge=0, le=2**31 - 1, description="Seed of the initial weights.")
    rules: Rules = Field(default=Rules(), description="Elections, verdicts, deadlines and retention.")

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        for names in (self.members, [relation.name for relation in self.relations]):
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise ValueError(f"{name!r} is listed {count} times; list it once")
        return self

    def blueprint(self) -> Blueprint:
        return Blueprint(
            relations=tuple(sorted(relation.name for relation in self.relations)),
            settings=self.model,
            acyclic=frozenset(relation.name for relation in self.relations if relation.acyclic),
            symmetric=frozenset(relation.name for relation in self.relations if relation.symmetric),
        )


class Federation(Section):
    api_version: Literal["fedkg.io/v1alpha1"] = Field(description="Version of this format.")
    kind: Literal["Federation"] = Field(description="What this document is.")
    metadata: dict[str, Any] = Field(default={}, description="Kubernetes metadata. Not part of the terms.")
    spec: FederationSpec = Field(description="The terms.")
