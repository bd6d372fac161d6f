"""What the two custom resources hold, beside the terms. The CRDs are generated from these models."""

from typing import Any, Literal

from pydantic import Field

from fedkg.manifest.document import API_VERSION, Section

Object = dict[str, Any]

API_VERSIONS = {
    "Federation": API_VERSION,
    "FederationRound": API_VERSION,
    "Job": "batch/v1",
    "Deployment": "apps/v1",
    "Pod": "v1",
    "Event": "v1",
    "PersistentVolumeClaim": "v1",
}
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"

# A Federation is named after its Helm release, and the names of Jobs add to that.
MAX_FEDERATION_NAME = 40

FederationPhase = Literal[
    "Pending", "Founding", "Idle", "Running", "Suspended", "Completing", "Completed", "Blocked"
]
RoundPhase = Literal[
    "Pending", "Training", "Scoring", "Revealing", "Aggregating", "Suspended",
    "Aggregated", "Abandoned", "Converged", "Cancelled",
]  # fmt: skip


class RoundSpec(Section):
    federation: str = Field(max_length=MAX_FEDERATION_NAME, description="Name of the Federation.")
    round: int = Field(ge=1, le=10_000, description="The round to take part in, counted from 1.")
    until_converged: bool = Field(
        default=False, description="When this round ends, create the next one, until the model is final."
    )
    suspend: bool = Field(default=False, description="Stop the Jobs and take no part until this is unset.")


class Condition(Section):
    type: str = Field(description="What the condition is about.")
    status: Literal["True", "False"] = Field(description="Whether it holds.")
    reason: str = Field(description="The cause, in one word.")
    message: str = Field(description="The cause, for people.")
    observed_generation: int | None = Field(default=None, description="The generation that it describes.")
    last_transition_time: str | None = Field(default=None, description="When its status last changed.")


class Status(Section):
    message: str = Field(description="What is happening, or what to do.")
    observed_generation: int | None = Field(default=None, description="The generation that this describes.")
    conditions: list[Condition] = Field(default=[], description="Standard conditions.")
    weight_change: float | None = Field(
        default=None, description="How far the global model moved, as a share of its norm."
    )
    model: str | None = Field(default=None, description="Address of the global model, as store/key.")


class Assignment(Section):
    kind: Literal["train", "score", "aggregate", "complete"] = Field(description="What to do.")
    step: int = Field(description="The ledger's count of phases since the founding.")
    round: int = Field(description="The round.")
    attempt: int = Field(description="The attempt within the round.")


class Results(Section):
    suggestions: int = Field(description="Number of suggested links.")
    link_mrr_alone: float = Field(description="Link MRR on this member's held-out links, trained alone.")
    link_mrr_joined: float = Field(description="The same, with the model that it kept.")
    joining: list[str] = Field(default=[], description="Was joining worth it? In words, by relation.")
    epsilon_spent: float | None = Field(
        default=None, description="Privacy budget spent. Absent if anything was published unprotected."
    )


class FederationStatus(Status):
    phase: FederationPhase = Field(description="Where this member stands.")
    round: int | None = Field(default=None, description="The ledger's latest round.")
    members: list[str] = Field(default=[], description="The members under the terms in force.")
    task: Assignment | None = Field(default=None, description="The task that is due from this member.")
    epsilon_budget: float | None = Field(
        default=None, description="The most privacy budget that Jobs may spend. Absent if privacy is off."
    )
    results: Results | None = Field(default=None, description="What the completion Job found.")


class Verdict(Section):
    member: str = Field(description="The trainer.")
    attempt: int = Field(description="The attempt within the round.")
    accepted: bool = Field(description="Whether its update passed.")
    reason: str = Field(description="Why.")


class RoundStatus(Status):
    phase: RoundPhase = Field(description="Where the round stands.")
    role: str | None = Field(default=None, description="This member's part in the round.")
    awaiting: list[str] = Field(default=[], description="Members who have yet to act in this phase.")
    deadline: str | None = Field(default=None, description="When the others may go on without them.")
    verdicts: list[Verdict] = Field(default=[], description="The committee's verdict on each update.")
    continued_by: str | None = Field(default=None, description="The FederationRound that followed this one.")
