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
      html("th", { scope: "row" }, relation === null ? say("allRelations") : relationName(relation)),
      cells.map((text, at) => html("td", { "data-title": say(columns[at + 1]) }, text)),
      html("td", { class: `answer ${TONE_OF[verdict] ?? ""}` }, say(verdict)),
    );
  };
  const header = html("tr", {}, columns.map((word) => html("th", { scope: "col" }, say(word))));
  return html("table", {}, html("thead", {}, header), html("tbody", {}, gains.map(row)));
}

function joining(comparison) {
  const section = (...parts) => html("section", { id: "joining" }, html("h2", {}, say("joining")), parts);
  if (!comparison) return section(html("p", { class: "plain" }, say("notCompared")));
  const { gains, kept, learnt } = comparison;
  const overall = gains.find(({ relation }) => relation === null)?.verdict ?? "too few links to tell";
  return section(
    html("p", { class: "plain" }, say(learnt ? `overall ${overall}` : "nothingLearnt"), " ", say(`kept ${kept}`)),
    gainTable(gains),
    html("p", {}, say("joiningHelp")),
  );
}
