// All that the ledger holds on each member: a grid by round, and a list of whatever was not routine.
const MARKS = ["accepted", "rejected", "incident", "suspended", "onCommittee"];
const MARK_WORDS = { accepted: "passed", rejected: "failed" };
const markName = (kind) => say(MARK_WORDS[kind] ?? kind);
const mark = (kind) => html("i", { class: `mark ${kind}` });

// The events of a member's round, after those that the ledger holds as its role.
function eventsOf(member, { events, committee, excluded }) {
  const roles = [committee.includes(member) && "onCommittee", excluded.includes(member) && "suspended"];
  return [...roles.filter(Boolean).map((kind) => ({ member, kind })), ...events.filter((each) => each.member === member)];
}

function eventLine(round, { member, kind, attempt, reason }) {
  const when = [say("roundNumber", round.number), attempt > 1 && say("attempt", attempt)];
  const heading = [...when, member, markName(kind)].filter(Boolean).join(" · ");
  return html("li", {}, mark(kind), html("span", {}, html("b", {}, heading), " ", reason?.[Number(view.chinese)]));
}

function verdictGrid({ rounds }, members) {
  const detail = html("ul", { id: "detail", class: "events", "aria-live": "polite" });
  const cell = (member, round) => {
    const events = eventsOf(member, round);
    const name = [member, say("roundNumber", round.number), ...events.map(({ kind }) => markName(kind))].join(", ");
    const show = () => refill(detail, events.map((event) => eventLine(round, event)));
    const marks = events.map(({ kind }) => mark(kind));
    return html("td", {}, events.length > 0 && button({ "aria-label": name }, show, marks));
  };
  const row = (name, cells) => html("tr", {}, html("th", { scope: "row" }, name), cells);
  const table = html(
    "table",
    {},
    row(say("round"), rounds.map((round) => html("th", { scope: "col" }, round.number))),
    members.map((member) => row(member, rounds.map((round) => cell(member, round)))),
  );
  return [
    html("div", { class: "scroller" }, table),
    legend(MARKS.map((kind) => [`mark ${kind}`, markName(kind)])),
    detail,
  ];
}

function troubleList({ rounds }) {
  const lines = rounds.flatMap((round) => [
    ...round.events.filter(({ kind, attempt }) => kind !== "accepted" || attempt > 1).map((each) => eventLine(round, each)),
    ...(round.outcome === "abandoned" ? [html("li", {}, mark("incident"), say("abandoned", round.number))] : []),
  ]);
  return lines.length ? html("ul", { class: "events" }, lines) : html("p", { class: "plain" }, say("noTrouble"));
}
