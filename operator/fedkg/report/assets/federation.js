// How the federation went: what joining brought, convergence, trust, and each member's conduct.
const COLOURS = 7;

function showFederation(federation) {
  const { rounds, comparison } = federation;
  const { school } = data.stamp;
  const members = [...new Set([school, ...rounds.flatMap((round) => Object.keys(round.trust)).sort()])];
  const intro = [
    html("p", { class: "school" }, school),
    html("h1", {}, say("federationOf", members.length)),
    html("p", {}, say("stayedHome")),
  ];
  refill(
    byId("federation"),
    html("div", { class: "intro" }, html("div", {}, intro)),
    html(
      "div",
      { class: "panels" },
      joining(comparison),
      figures(rounds),
      panel("convergence", convergenceChart(federation)),
      panel("trust", trustChart(federation, members)),
      panel("verdicts", verdictGrid(federation, members)),
      panel("trouble", troubleList(federation)),
    ),
  );
}

function figures(rounds) {
  const count = countBy(rounds.flatMap((round) => round.events), (event) => event.kind);
  const figure = (word, value, alarming) =>
    html("div", { class: alarming ? "bad" : "" }, html("dt", {}, say(word)), html("dd", {}, value));
  const converged = rounds.at(-1)?.outcome === "converged";
  return html(
    "dl",
    { class: "figures" },
    figure("rounds", rounds.length),
    figure("outcome", say(converged ? "converged" : "notConverged"), !converged),
    figure("updatesAccepted", `${count("accepted")} / ${count("accepted") + count("rejected")}`, count("rejected")),
    figure("incidents", count("incident"), count("incident")),
    figure("suspensions", count("suspended"), count("suspended")),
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
