// How the federation went: convergence, trust, verdicts, and what joining brought.
const COLOURS = 7;

function showFederation(federation) {
  const { member, rounds, converged } = federation;
  const named = rounds.flatMap((round) => [
    ...Object.keys(round.trust),
    ...round.verdicts.map((each) => each.member),
  ]);
  const members = [...new Set([member, ...named.sort()])];
  const verdicts = rounds.flatMap((round) => round.verdicts);
  const figure = (word, value) => html("div", {}, html("dt", {}, say(word)), html("dd", {}, value));
  byId("federation").replaceChildren(
    html(
      "div",
      { class: "intro" },
      html(
        "div",
        {},
        html("h1", {}, say("federationOf", members.length)),
        html("p", {}, say("seenBy", member)),
      ),
    ),
    html(
      "dl",
      { class: "figures" },
      figure("members", members.length),
      figure("rounds", rounds.length),
      figure("updatesAccepted", `${verdicts.filter((each) => each.accepted).length} / ${verdicts.length}`),
      figure("outcome", say(converged ? "converged" : "notConverged")),
    ),
    html(
      "div",
      { class: "panels" },
      panel("convergence", convergenceChart(federation)),
      panel("trust", trustChart(federation, members)),
      panel("verdicts", verdictTable(federation, members)),
      panel("gain", gainChart(federation)),
    ),
  );
}

const panel = (word, content) =>
  html("section", { id: word }, html("h2", {}, say(word)), html("p", {}, say(`${word}Help`)), content);

const legend = (entries) =>
  html(
    "ul",
    { class: "legend" },
    entries.map(([kind, text]) => html("li", {}, html("i", { class: kind }), text)),
  );

function convergenceChart({ rounds, threshold }) {
  const points = rounds.filter((round) => round.change > 0).map((round) => [round.number, round.change]);
  return lineChart({
    title: say("convergence"),
    series: [{ name: say("convergence"), kind: "own", points }],
    lastRound: rounds.at(-1)?.number ?? 1,
    ticks: powersOfTenAround([threshold || 1, ...points.map(([, change]) => change)]),
    scale: Math.log10,
    rule: threshold && { value: threshold, name: say("threshold") },
  });
}

function trustChart({ rounds }, members) {
  const few = members.length <= COLOURS + 1;
  const series = members.map((name, place) => ({
    name,
    kind: place === 0 ? "own" : few ? `colour-${place}` : "crowd",
    points: rounds
      .filter(({ trust }) => Object.hasOwn(trust, name))
      .map(({ number, trust }) => [number, trust[name]]),
  }));
  const named = series.map(({ kind, name }) => [kind, name]);
  const lastRound = rounds.at(-1)?.number ?? 1;
  return [
    lineChart({ title: say("trust"), series: series.reverse(), lastRound, ticks: [0, 0.25, 0.5, 0.75, 1] }),
    legend(few ? named : [named[0], ["crowd", say("otherMembers")]]),
  ];
}

function verdictTable({ rounds }, members) {
  const cell = (member, round) => {
    const verdict = round.verdicts.findLast((each) => each.member === member);
    const outcome = verdict && (verdict.accepted ? "accepted" : "rejected");
    const words = [outcome, round.committee.includes(member) && "onCommittee"].filter(Boolean);
    if (!words.length) return html("td", {});
    const title = [...words.map((word) => say(word)), verdict?.score?.toFixed(3), verdict?.reason]
      .filter(Boolean)
      .join(" · ");
    return html(
      "td",
      {},
      html("i", { class: `mark ${words.join(" ")}`, title, role: "img", "aria-label": title }),
    );
  };
  const numbers = rounds.map((round) => html("th", { scope: "col" }, round.number));
  const row = (member) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, member),
      rounds.map((round) => cell(member, round)),
    );
  const table = html(
    "table",
    {},
    html("tr", {}, html("th", { scope: "row" }, say("round")), numbers),
    members.map(row),
  );
  return [
    html("div", { class: "scroller", tabindex: 0 }, table),
    legend(["accepted", "rejected", "onCommittee"].map((word) => [`mark ${word}`, say(word)])),
  ];
}

function gainChart({ gains }) {
  const bar = (kind, value) =>
    html(
      "div",
      { class: "bar", title: say(kind) },
      styled(html("i", { class: kind }), { width: `${value * 80}%` }),
      value?.toFixed(3) ?? "–",
    );
  const measures = ({ alone, joined }) =>
    ["link_mrr", "relation_mrr"].map((measure) => [
      html("span", {}, say(measure)),
      html("div", {}, bar("alone", alone[measure]), bar("joined", joined[measure])),
    ]);
  const rows = Object.entries(gains).map(([member, gain]) => [html("b", {}, member), measures(gain)]);
  return [html("div", { class: "gains" }, rows), legend(["alone", "joined"].map((word) => [word, say(word)]))];
}
