// One suggestion, with a drawing of its evidence.
const entityId = (place) => data.entities[place][0];
const entityLabel = (place) => data.entities[place][1] ?? entityId(place);
const stateOf = (suggestion) => decisions.get(suggestion.key) ?? "undecided";

function entityBox(place, kind) {
  const title = [...new Set([entityLabel(place), entityId(place)])].join("\n");
  return html("div", { class: `node ${kind}`, title }, html("span", {}, entityLabel(place)));
}

const arrow = (text, kind) => html("div", { class: `arrow ${kind}`, title: text }, html("span", {}, text));

function lane(path) {
  const parts = path.flatMap(([relation, onward, next]) => [
    relation === null ? arrow(say("namedLike"), "alike") : arrow(relation, onward ? "onward" : "back"),
    entityBox(next, "between"),
  ]);
  return html("div", { class: "lane" }, parts.slice(0, -1));
}

function pathInWords(start, path) {
  const steps = path.map(([relation, onward, next], step) => {
    const ends = [step ? path[step - 1][2] : start, next].map(entityLabel);
    return (onward ? ends : ends.reverse()).join(` ${relation ?? say("namedLike")} `);
  });
  return steps.join(", ");
}

function drawing({ head, relation, tail, paths }) {
  if (!paths.length) return html("p", { class: "no-path" }, say("noPath"));
  const words = `${say("evidence")}: ${paths.map((path) => pathInWords(head, path)).join("; ")}`;
  const suggested = html("div", { class: "lane" }, arrow(relation, "onward suggested"));
  return html(
    "div",
    { class: "drawing", role: "img", "aria-label": words },
    entityBox(head, "end"),
    html("div", { class: "lanes" }, suggested, paths.map(lane)),
    entityBox(tail, "end"),
  );
}

function card(suggestion) {
  const { rank, head, relation, tail, probability } = suggestion;
  const choice = (decision, word) =>
    html("button", { class: `button ${word}`, "data-decision": decision }, say(word));
  const node = html(
    "li",
    { class: "card", tabindex: -1, "data-rank": rank },
    html("span", { class: "rank" }, rank),
    html("h2", {}, entityLabel(head), " ", html("em", {}, relation), " ", entityLabel(tail)),
    html(
      "div",
      { class: "chance", title: say("probability") },
      html("b", {}, percent(probability)),
      html("div", { class: "meter" }, styled(html("i", {}), { width: percent(probability) })),
    ),
    html("div", { class: "choices" }, choice("accepted", "accept"), choice("rejected", "reject")),
    drawing(suggestion),
  );
  showState(node, suggestion);
  return node;
}

function showState(node, suggestion) {
  node.dataset.state = stateOf(suggestion);
  for (const button of node.querySelectorAll("[data-decision]")) {
    button.setAttribute("aria-pressed", button.dataset.decision === node.dataset.state);
  }
}
