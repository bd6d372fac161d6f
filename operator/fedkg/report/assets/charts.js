// A line chart over rounds. `series` are {name, kind, points: [[round, value]]}; `ticks` span the y axis.
const PLOT = { width: 440, height: 230, left: 48, right: 424, top: 12, bottom: 186 };

function lineChart({ title, series, lastRound, ticks, scale = (value) => value, rule }) {
  const [low, high] = [ticks[0], ticks.at(-1)].map(scale);
  const x = (round) =>
    PLOT.left + 10 + ((PLOT.right - PLOT.left - 20) * (round - 1)) / Math.max(1, lastRound - 1);
  const y = (value) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * (scale(value) - low)) / (high - low);
  const across = (value, kind) =>
    svg("line", { class: kind, x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) });
  const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
  const every = Math.ceil(lastRound / 10);
  const rounds = Array.from({ length: lastRound }, (_, place) => place + 1).filter(
    (round) => round % every === 0,
  );
  const line = ({ name, kind, points }) =>
    svg(
      "g",
      { class: `series ${kind}` },
      svg(
        "polyline",
        { points: points.map(([round, value]) => `${x(round)},${y(value)}`).join(" ") },
        svg("title", {}, name),
      ),
      points.map(([round, value]) =>
        svg(
          "circle",
          { cx: x(round), cy: y(value), r: 2.6 },
          svg("title", {}, `${name}: ${value.toPrecision(3)}`),
        ),
      ),
    );
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": title },
    ticks.map((tick) => [across(tick, "grid"), text(PLOT.left - 8, y(tick) + 4, "end", tick)]),
    rounds.map((round) => text(x(round), PLOT.bottom + 20, "middle", round)),
    text((PLOT.left + PLOT.right) / 2, PLOT.height - 4, "middle", say("round")),
    rule ? [across(rule.value, "rule"), text(PLOT.left + 4, y(rule.value) - 6, "start", rule.name)] : [],
    series.map(line),
  );
}

function powersOfTenAround(values) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const high = Math.max(low + 1, Math.ceil(Math.log10(Math.max(...values))));
  return Array.from({ length: high - low + 1 }, (_, step) => Number(`1e${low + step}`));
}
