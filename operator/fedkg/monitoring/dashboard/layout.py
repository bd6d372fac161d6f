"""The dashboard's rows. It shows the federation as one member sees it."""

from itertools import count

from grafana_foundation_sdk.builders import common, dashboard
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.common import ScaleDistribution

from fedkg.monitoring.dashboard.panels import (
    SOURCE,
    Panel,
    Word,
    answer,
    bars,
    colours,
    figure,
    lines,
    names,
    timeline,
)
from fedkg.monitoring.dashboard.promql import current, increase, last_known, mean, or_else, slowest

FINISHED = last_known("phase", 'phase="finished"') + " == 1"
TIME_LEFT = current("phase_deadline_timestamp_seconds") + " - time()"


def dashboard_json() -> str:
    board = (
        dashboard.Dashboard("fedkg")
        .uid("fedkg")
        .description("A federation's health, as one of its members sees it.")
        .tags(["fedkg"])
        .time("now-3h", "now")
        .refresh("30s")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        # Grafana keeps one variable for each id, and the SDK's default is the same for all.
        .with_variable(
            dashboard.DatasourceVariable("datasource")
            .id("datasource")
            .label("Data source")
            .type("prometheus")
        )
        .with_variable(_variable("federation", "fedkg_ledger_up"))
        .with_variable(_variable("member", 'fedkg_ledger_up{federation="$federation"}'))
    )
    rows = {
        "At a glance": [_running(), _converging(), _misbehaving(), _better_off()],
        "Rounds": _rounds(),
        "Committee": _committee(),
        "Ledger, stores and Jobs": _services(),
    }
    ids = count(1)
    for title, panels in rows.items():
        board.with_row(dashboard.Row(title).id(next(ids)))
        for panel in panels:
            board.with_panel(panel.id(next(ids)))
    return JSONEncoder(sort_keys=True, indent=2).encode(board.build()) + "\n"


def _variable(label: str, source: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(label)
        .id(label)
        .label(label.capitalize())
        .datasource(SOURCE)
        .query(f"label_values({source}, {label})")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
    )


def _running() -> Panel:
    return answer(
        "Is it running?",
        "Stalled means that a phase is past its deadline, or that two rounds in a row made no model.",
        [
            Word("Ledger unreachable", "red", f"{current('ledger_up')} == 0"),
            Word("Job failing", "red", current("job_failing")),
            Word("Finished", "blue", FINISHED),
            Word("Agreeing on terms", "yellow", current("phase", 'phase="founding"') + " == 1"),
            Word("Paused", "yellow", f"{current('paused')} == 1"),
            Word("Stalled", "red", f"{TIME_LEFT} < 0 or {current('consecutive_abandoned_rounds')} >= 2"),
            Word("Yes", "green", current("ledger_up")),
            Word("Not reporting", "red", "vector(1)"),
        ],
    )


def _converging() -> Panel:
    latest, previous = (
        last_known("weight_change_ratio", f'model="{each}"') for each in ("latest", "previous")
    )
    return answer(
        "Is it converging?",
        "Whether the latest global model moved less than the one before it.",
        [
            Word("Converged", "green", last_known("rounds_total", 'outcome="converged"') + " > 0"),
            Word("Stopped at the round limit", "orange", FINISHED),
            Word("Yes", "green", f"{latest} < {previous}"),
            Word("Not in the last round", "yellow", previous),
            Word("Too early to say", "text", last_known("round")),
        ],
    )


def _misbehaving() -> Panel:
    cheating = 'reason=~"false-aggregate|reveal-mismatch|invalid-ballot"'
    cheats = last_known("incidents_total", cheating, by="subject")
    suspects = f"group by (subject) ({last_known('trust_ratio', by='subject')} < 0.3 or {cheats} > 0)"
    return names(
        "Is anyone misbehaving?",
        "Members whose trust is below 0.3, or who have ever sent a false aggregate or ballot.",
        "{{subject}}",
        or_else(suspects, "No"),
    ).thresholds(colours("green", (1, "red")))


def _better_off() -> Panel:
    joined, alone = (
        last_known("validation_link_mrr_ratio", f'model="{each}"') for each in ("joined", "alone")
    )
    return (
        figure(
            "Are we better off than alone?",
            "Link MRR on our own validation links with the federation's model, less that of training alone.",
            {"gain": f"{joined} - {alone}"},
        )
        .unit("suffix: link MRR gained")
        .decimals(3)
        .no_value("Known after the last round")
        .thresholds(colours("text", (0.0005, "green")))
    )


def _rounds() -> list[Panel]:
    change = {
        "change": current("weight_change_ratio", 'model="latest"'),
        "threshold": current("convergence_threshold_ratio"),
    }
    return [
        figure(
            "Round",
            "A round trains again, in a new attempt, when too few updates pass.",
            {
                "round": last_known("round"),
                "limit": last_known("round_limit"),
                "attempt": last_known("attempt"),
            },
        ),
        names(
            "Phase",
            "A round trains, scores, reveals and aggregates.",
            "{{phase}}",
            f"{last_known('phase', by='phase')} == 1",
        ),
        names(
            "Waiting for",
            "Members who are due in this phase and have not acted.",
            "{{subject}}",
            or_else(f"{last_known('awaited', by='subject')} == 1", "Nobody"),
        ),
        figure("Time to the deadline", "After it, a quorum goes on without the absent.", {"left": TIME_LEFT})
        .unit("s")
        .no_value("No open phase")
        .thresholds(colours("red", (0, "text"))),
        lines("Weight change", "The model is final once the change is below the threshold.", change)
        .unit("percentunit")
        .scale_distribution(common.ScaleDistributionConfig().type(ScaleDistribution.LOG).log(10)),
        lines(
            "Our validation link MRR",
            "Shared is the global model as it is. Joined and alone are our own final models.",
            {"{{model}}": current("validation_link_mrr_ratio", by="model")},
        ).min(0),
        lines(
            "Phase length", "Mean over ten minutes.", {"{{phase}}": mean("phase_duration_seconds", "phase")}
        ).unit("s"),
    ]


def _committee() -> list[Panel]:
    roles = [
        Word(role.replace("-", " "), colour, current("role", f'role="{role}"', by="subject") + " == 1")
        for role, colour in {
            "suspended": "red",
            "away": "orange",
            "priority-seat": "purple",
            "random-seat": "blue",
            "trainer": "green",
        }.items()
    ]
    scores = [
        lines(title, description, {"{{subject}}": current("update_score", f'kind="{kind}"', by="subject")})
        for kind, title, description in (
            ("priority-median", "Priority median", "sf, of each member's latest update."),
            ("random-median", "Random median", "sr, of each member's latest update."),
            ("combined", "Combined score", "ws * sf + (1 - ws) * sr + bs. 0 or more passes."),
        )
    ]
    verdicts = f"sum by (reason) ({last_known('verdicts_total', by='subject, reason')}) > 0"
    faults = (
        last_known("verdicts_total", 'reason!="passed"', by="subject, reason")
        + f" or {last_known('incidents_total', by='subject, reason')}"
    )
    return [
        lines(
            "Trust",
            "Below 0.4 a member has no seat, and below 0.2 it is suspended.",
            {"{{subject}}": current("trust_ratio", by="subject")},
        )
        .span(12)
        .min(0)
        .max(1),
        timeline("Seats", "In a small federation the committee trains too.", "{{subject}}", roles),
        *scores,
        lines(
            "ws and bs",
            "The weight of the priority median, and the bias.",
            {"ws": current("priority_weight_ratio"), "bs": current("score_bias")},
        )
        .min(0)
        .max(1),
        bars("Verdicts by reason", "Since the founding.", "reason", verdicts),
        bars(
            "Rejections and incidents",
            "Since the founding. `fedkg status` gives each one's reason in full.",
            "subject",
            or_else(f'label_join(({faults}) > 0, "subject", ": ", "subject", "reason")', "None"),
        ).thresholds(colours("green", (1, "orange"))),
    ]


def _services() -> list[Panel]:
    latencies = [
        lines(
            f"{service.capitalize()} latency",
            "95th percentile over ten minutes.",
            {"{{operation}}": slowest(f"{service}_request_duration_seconds", "operation")},
        ).unit("s")
        for service in ("ledger", "store")
    ]
    errors = {
        "ledger {{reason}}": increase("ledger_errors_total", "reason"),
        "store {{reason}}": increase("store_errors_total", "reason"),
        "task {{task}}": increase("task_failures_total", "task"),
    }
    store_up = current("store_up", by="subject")
    expiry = last_known("certificate_expiry_timestamp_seconds", by="certificate")
    return [
        *latencies,
        lines(
            "Errors", "In ten minutes. A refused call mostly means that another member was quicker.", errors
        ).min(0),
        timeline(
            "Stores",
            "Whether each member's store answers us.",
            "{{subject}}",
            [Word("unreachable", "red", f"{store_up} == 0"), Word("answers", "green", store_up)],
        ),
        lines(
            "Our task length", "Mean over ten minutes.", {"{{task}}": mean("task_duration_seconds", "task")}
        )
        .unit("s")
        .span(12),
        bars(
            "Job outcomes",
            "Since the operator started.",
            "outcome",
            current("job_outcomes_total", by="outcome"),
        )
        .span(12)
        .no_value("No operator"),
        bars(
            "Days until a certificate expires",
            "The alert fires at 14.",
            "certificate",
            f"({expiry} - time()) / 86400",
        )
        .span(12)
        .no_value("No certificates")
        .thresholds(colours("red", (14, "green"))),
    ]
