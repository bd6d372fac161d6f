// One entry, with a drawing of its evidence.
const DESCRIPTION_LENGTH = 240;
const VERB_OF = { accepted: "accept", rejected: "reject", kept: "keep", removed: "remove", reversed: "reverse" };

function itemName(id) {
  const { label, code } = itemOf(id);
  return [label, code && [" ", html("code", {}, code)]];
}

// A link and not a button, because a button cannot wrap as part of a line.
const itemLink = (id) => html("a", { href: "#item", "data-item": id }, itemName(id));
const itemBox = (id, kind) => html("div", { class: `node ${kind}` }, html("span", {}, itemName(id)));
const breakable = (text) => text.split(/(?<=_)/).map((part) => [part, html("wbr", {})]);
const arrow = (text, kind) => html("div", { class: `arrow ${kind}` }, html("span", {}, breakable(text)));
const stepName = (relation) => (relation === null ? say("like") : termName(data.relations[relation]));
const linkInWords = ({ head, relation, tail }) =>
  [itemOf(head).label, termName(relation), itemOf(tail).label].join(" ");

const stepParts = ([relation, onward, next]) => [
  arrow(stepName(relation), relation === null ? "alike" : onward ? "onward" : "back"),
  itemBox(idAt(next), "between"),
];

function pathInWords(start, path) {
  const steps = path.map(([relation, onward, next], step) => {
    const ends = [step ? idAt(path[step - 1][2]) : start, idAt(next)].map((id) => itemOf(id).label);
    return (onward ? ends : ends.reverse()).join(` ${stepName(relation)} `);
  });
  return steps.join(", ");
}

function drawing({ kind, head, relation, tail, paths }) {
  const words = `${say("evidence")}: ${paths.map((path) => pathInWords(head, path)).join("; ")}`;
  const picture = (name, ...parts) => html("div", { class: name, role: "img", "aria-label": words }, parts);
  if (kind === "implied") return picture("chain", itemBox(head, "between"), paths[0].map(stepParts));
  const lane = (parts) => html("div", { class: "lane" }, parts);
  const lanes = [
    lane(arrow(termName(relation), "onward suggested")),
    paths.map((path) => lane(path.flatMap(stepParts).slice(0, -1))),
  ];
  return picture("drawing", itemBox(head, "end"), html("div", { class: "lanes" }, lanes), itemBox(tail, "end"));
}

function remark(entry) {
  if (!entry.earlier) return entry.kind !== "doubt" ? "noPath" : entry.looksReversed ? "looksReversed" : "looksWrong";
  return !fits(entry) ? "stale" : entry.kind === "new" && isKnown(entry) ? "nowKnown" : "decidedEarlier";
}

function itemFacts({ description, type, level }, length = Infinity) {
  const kind = [termName(type), typeof level === "number" && say("level", String(level))].filter(Boolean).join(" · ");
  const text = description?.length > length ? `${description.slice(0, length).trimEnd()}…` : description;
  return [kind && [html("span", { class: "tag" }, kind), " "], text].filter(Boolean);
}

function aboutEnds({ head, tail }) {
  const described = [head, tail].map((id) => [itemOf(id), itemFacts(itemOf(id), DESCRIPTION_LENGTH)]);
  const paragraph = ([{ code, label }, facts]) =>
    html("p", {}, facts.length > 0 && [html("b", {}, code || label), " ", facts]);
  return described.some(([, facts]) => facts.length) && html("div", { class: "about" }, described.map(paragraph));
}

function chance(probability) {
  const bar = styled(html("i", {}), { width: percent(probability) });
  return html(
    "div",
    { class: "chance", title: say("probability") },
    html("b", {}, percent(probability)),
    html("div", { class: "meter" }, bar),
  );
}

function card(entry) {
  const { kind, key, rank, head, relation, tail, probability, paths } = entry;
  const choice = (decision) =>
    html("button", { class: `button ${VERB_OF[decision]}`, "data-decision": decision }, say(VERB_OF[decision]));
  const node = html(
    "li",
    { class: "card", tabindex: -1, "data-key": key },
    html("span", { class: "rank" }, rank),
    html("h2", {}, itemLink(head), " ", html("em", {}, termName(relation)), " ", itemLink(tail)),
    probability !== undefined && chance(probability),
    html("div", { class: "choices" }, CHOICES[kind].map(choice)),
    html(
      "div",
      { class: "why" },
      html("p", { class: "dispute" }),
      aboutEnds(entry),
      paths?.length ? drawing(entry) : html("p", { class: "remark" }, say(remark(entry))),
    ),
  );
  showState(node);
  return node;
}

const entryOf = (node) => entries.get(node.dataset.key);

function showState(node) {
  const { key } = node.dataset;
  node.dataset.state = stateOf({ key });
  for (const choice of node.querySelectorAll("[data-decision]"))
    choice.setAttribute("aria-pressed", choice.dataset.decision === decisionOn(key));
  const opinions = opinionsOn(key).map(({ decision, from }) => say("opinion", from ?? say("here"), say(decision)));
  node.querySelector(".dispute").textContent =
    node.dataset.state === "disputed" ? say("dispute", opinions.join(" · ")) : "";
}
