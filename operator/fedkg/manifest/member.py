"""One institution's private settings. None of this reaches the ledger."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fedkg.graph.options import ReadOptions
from fedkg.manifest.document import LocalPath, Section
from fedkg.manifest.endpoints import LedgerSettings, StoreSettings

MIN_EPSILON = 0.01
MAX_EPSILON = 20


class LostDraws(Section):
    through_round: int = Field(ge=1, description="The last round in which anything came from them.")
    epsilons: list[Annotated[float, Field(ge=MIN_EPSILON, le=MAX_EPSILON)]] = Field(
        min_length=1, description="The epsilon of each noisy graph."
    )


class PrivacySettings(Section):
    epsilon: float = Field(
        ge=MIN_EPSILON, le=MAX_EPSILON, description="What one noisy graph may reveal about one triple."
    )
    budget: float | None = Field(
        default=None,
        allow_inf_nan=False,
        description="The most epsilon to spend over all noisy graphs. With none, only one is drawn.",
    )
    lost: LostDraws | None = Field(
        default=None, description="Noisy graphs whose record was lost with the private folder."
    )

    @property
    def limit(self) -> float:
        return self.epsilon if self.budget is None else self.budget

    @model_validator(mode="after")
    def _affords_one_draw(self) -> Self:
        if self.limit < self.epsilon:
            raise ValueError("budget is below epsilon; raise it, or leave it out")
        return self


class MemberConfig(Section):
    api_version: Literal["fedkg.io/v1alpha1"] = Field(description="Version of this format.")
    kind: Literal["MemberConfig"] = Field(description="What this document is.")
    member: str = Field(description="This member's name in the terms. On Fabric, its MSP id.")
    ledger: LedgerSettings = Field(description="How to reach the ledger.")
    stores: dict[str, StoreSettings] = Field(description="Every member's store, by the member's name.")
    federation: LocalPath = Field(
        default=Path("federation.yaml"),
        validate_default=True,
        description="The Federation manifest whose terms this member approves.",
    )
    graph: LocalPath = Field(description="This member's graph: a file, or a folder of files.")
    read: ReadOptions = Field(default=ReadOptions(), description="How to read the graph's files.")
    decisions: LocalPath | None = Field(
        default=None,
        description="A reviewed file of suggestions. Links rejected there are not suggested again.",
    )
    private: LocalPath = Field(
        default=Path("private"),
        validate_default=True,
        description="Folder for this member's secret and private parameters. Keep it between runs.",
    )
    secret: LocalPath | None = Field(
        default=None,
        description="File of at least 32 secret bytes. With none, one is made in the private folder.",
    )
    output: LocalPath = Field(
        default=Path("output"), validate_default=True, description="Folder for the model and the suggestions."
    )
    privacy: PrivacySettings | None = Field(
        default=None, description="Differential privacy for all that this member publishes. Off by default."
    )

    @property
    def secret_path(self) -> Path:
        return self.secret or self.private / "secret"

    @model_validator(mode="after")
    def _has_own_store(self) -> Self:
        if self.member not in self.stores:
            raise ValueError(
                f"stores has no entry for {self.member!r} itself; add the store that it writes to"
            )
        return self
