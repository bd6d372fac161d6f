// Was joining worth it? The plain answer, then the figures for each relation.
const TONE_OF = { better: "good", worse: "bad" };

function gainTable(gains) {
  const decimal = (value) => value?.toFixed(2) ?? "–";
  const signed = (value) => (value > 0 ? "+" : "") + decimal(value);
  const columns = ["relation", "testedOn", "alone", "joined", "interval", "answer"];
  const row = ({ relation, links, alone, joined, low, high, verdict }) => {
    const cells = [number(links), decimal(alone), decimal(joined), say("range", signed(low), signed(high))];
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, relation === null ? say("allRelations") : termName(relation)),
      cells.map((text, at) => html("td", { "data-title": say(columns[at + 1]) }, text)),
      html("td", { class: `answer ${TONE_OF[verdict] ?? ""}` }, say(verdict)),
    );
  };
  const header = html("tr", {}, columns.map((word) => html("th", { scope: "col" }, say(word))));
  return html("table", {}, html("thead", {}, header), html("tbody", {}, gains.map(row)));
}

function plainAnswer({ gains, kept, learnt }) {
  const overall = gains.find(({ relation }) => relation === null)?.verdict ?? "too few links to tell";
  const exceptions = Object.keys(TONE_OF).map((verdict) => {
    const such = gains.filter((gain) => gain.verdict === verdict && verdict !== overall);
    return such.length > 0 && say(`${verdict} for`, such.map(({ relation }) => termName(relation)).join(say("comma")));
  });
  const answer = learnt ? [say(`overall ${overall}`), ...exceptions] : [say("nothingLearnt")];
  return [...answer, say(`kept ${kept}`)].filter(Boolean).join(say("space"));
}

// Above the suggestions too, because it says how far to trust them.
function showAnswer(comparison) {
  byId("answer").hidden = !comparison;
  if (!comparison) return;
  byId("answer").classList.toggle("bad", !comparison.learnt);
  refill(byId("answer"), html("b", {}, say("joining")), say("space"), plainAnswer(comparison));
}

function joining(comparison) {
  const section = (...parts) => html("section", { id: "joining" }, html("h2", {}, say("joining")), parts);
  if (!comparison) return section(html("p", { class: "plain" }, say("notCompared")));
  return section(
    html("p", { class: "plain" }, plainAnswer(comparison)),
    gainTable(comparison.gains),
    html("p", {}, say("joiningHelp")),
  );
}
