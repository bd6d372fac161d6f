"""The few kinds of panel that the dashboard uses. `queries` maps each legend to its PromQL."""

from collections.abc import Iterable, Mapping
from string import ascii_uppercase
from typing import NamedTuple, TypeVar

from grafana_foundation_sdk.builders import (
    bargauge,
    common,
    dashboard,
    prometheus,
    stat,
    statetimeline,
    timeseries,
)
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models import dashboard as model

from fedkg.monitoring.dashboard.promql import first_true

SOURCE = model.DataSourceRef("prometheus", "${datasource}")
Panel = stat.Panel | timeseries.Panel | bargauge.Panel | statetimeline.Panel
Kind = TypeVar("Kind", stat.Panel, timeseries.Panel, bargauge.Panel, statetimeline.Panel)


class Word(NamedTuple):
    text: str
    colour: str
    query: str


def figure(title: str, description: str, queries: Mapping[str, str]) -> stat.Panel:
    panel = _filled(stat.Panel(), title, description, queries, instant=True).span(6).height(4)
    return (
        panel.reduce_options(_last_value())
        .graph_mode(options.BigValueGraphMode.NONE)
        .color_mode(options.BigValueColorMode.VALUE)
        .thresholds(colours("text"))
    )


def names(title: str, description: str, legend: str, query: str) -> stat.Panel:
    return figure(title, description, {legend: query}).text_mode(options.BigValueTextMode.NAME)


def answer(question: str, description: str, words: list[Word]) -> stat.Panel:
    """Shows the first word whose query returns anything."""
    query = first_true(word.query for word in words)
    return figure(question, description, {"answer": query}).mappings(_named(words))


def lines(title: str, description: str, queries: Mapping[str, str]) -> timeseries.Panel:
    legend = (
        common.VizLegendOptions()
        .show_legend(True)
        .display_mode(options.LegendDisplayMode.LIST)
        .placement(options.LegendPlacement.BOTTOM)
    )
    tooltip = (
        common.VizTooltipOptions().mode(options.TooltipDisplayMode.MULTI).sort(options.SortOrder.DESCENDING)
    )
    panel = _filled(timeseries.Panel(), title, description, queries, instant=False).span(8).height(8)
    return panel.legend(legend).tooltip(tooltip).line_interpolation(options.LineInterpolation.STEP_AFTER)


def bars(title: str, description: str, label: str, query: str) -> bargauge.Panel:
    queries = {"{{" + label + "}}": query}
    panel = _filled(bargauge.Panel(), title, description, queries, instant=True).span(8).height(8)
    return (
        panel.reduce_options(_last_value())
        .orientation(options.VizOrientation.HORIZONTAL)
        .display_mode(options.BarGaugeDisplayMode.BASIC)
        # Without this, a single bar has no name.
        .display_name("${__field.labels." + label + "}")
        .thresholds(colours("blue"))
        .min(0)
        .decimals(0)
    )


def timeline(title: str, description: str, legend: str, words: list[Word]) -> statetimeline.Panel:
    """Shows, for each series, the first word whose query has it."""
    query = "\nor ".join(f"0 * ({word.query}) + {number}" for number, word in enumerate(words))
    panel = _filled(statetimeline.Panel(), title, description, {legend: query}, instant=False)
    # Colouring by thresholds, the default, would name each state after its threshold.
    by_mapping = dashboard.FieldColor().mode(model.FieldColorModeId.PALETTE_CLASSIC)
    return panel.span(12).height(8).mappings(_named(words)).color_scheme(by_mapping).merge_values(True)


def colours(lowest: str, *steps: tuple[float, str]) -> dashboard.ThresholdsConfig:
    thresholds = [model.Threshold(None, lowest), *(model.Threshold(*step) for step in steps)]
    return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(thresholds)


def _filled(panel: Kind, title: str, description: str, queries: Mapping[str, str], instant: bool) -> Kind:
    for letter, (legend, query) in zip(ascii_uppercase, queries.items(), strict=False):
        target = prometheus.Dataquery().ref_id(letter).expr(query).legend_format(legend)
        panel.with_target(target.instant() if instant else target.range())
    return panel.title(title).description(description).datasource(SOURCE)


def _named(words: Iterable[Word]) -> list[model.ValueMapping]:
    results = {
        str(number): model.ValueMappingResult(word.text, word.colour, index=number)
        for number, word in enumerate(words)
    }
    return [model.ValueMap(results)]


def _last_value() -> common.ReduceDataOptions:
    return common.ReduceDataOptions().calcs(["lastNotNull"])
