// One item in its graph: the links that lead to it and from it, known and suggested.
const MOST_PICKS = 8;
const NEIGHBOURS_SHOWN = 12;
const OTHER_END = { head: "tail", tail: "head" };

function showPicks() {
  const words = searchWords();
  const found = words.length ? [...items.values()].filter(({ text }) => hasWords(text, words)) : [];
  const best = found.sort((one, other) => one.text.length - other.text.length).slice(0, MOST_PICKS);
  refill(byId("picks"), best.length > 0 && [say("pick"), best.map(({ id }) => itemLink(id))]);
}

// The items that lie at the other end of `id`'s links of one relation, then all those beyond them.
function reach(id, end, relation) {
  const step = (from) =>
    (linksBy[end].get(from) ?? []).filter((link) => link.relation === relation).map((link) => link[OTHER_END[end]]);
  const [near, all] = [step(id), new Set([id, ...step(id)])];
  for (const from of all) for (const next of step(from)) all.add(next);
  return [near, [...all].slice(near.length + 1)];
}

// Built when first opened, because a hub has thousands.
function folded(word, ids) {
  const node = html("details", {}, html("summary", {}, say(word, ids.length)));
  const fill = () => node.append(html("ul", {}, ids.map((id) => html("li", {}, itemLink(id)))));
  node.addEventListener("toggle", fill, { once: true });
  return ids.length > 0 && node;
}

function neighbourGroup(id, end, relation, around) {
  const [near, far] = reach(id, end, relation);
  const marked = new Map(around.map((entry) => [entry[OTHER_END[end]], entry]));
  const neighbour = (other) => {
    const entry = marked.get(other);
    if (!entry) return html("li", {}, itemLink(other));
    const state = stateOf(entry);
    const note = state !== "undecided" ? say(decisionOn(entry.key)) : entry.probability && percent(entry.probability);
    const attributes = { class: near.includes(other) ? "" : "suggested", "data-state": state };
    return html("li", attributes, itemLink(other), " ", html("small", {}, note ?? say("doubted")));
  };
  const shown = new Set([...near.slice(0, NEIGHBOURS_SHOWN), ...[...marked.keys()].slice(0, NEIGHBOURS_SHOWN)]);
  return [
    arrow(termName(relation), "onward"),
    html("ul", {}, [...shown].map(neighbour)),
    folded("others", near.filter((other) => !shown.has(other))),
    folded("further", far),
  ];
}

function side(id, end, word) {
  const around = [...entries.values()].filter((entry) => entry[end] === id && entry.kind !== "implied");
  const relations = new Set([...(linksBy[end].get(id) ?? []), ...around].map((link) => link.relation));
  const groups = [...relations].map((relation) =>
    neighbourGroup(id, end, relation, around.filter((entry) => entry.relation === relation)),
  );
  const content = groups.length ? groups : html("p", { class: "remark" }, say("noLinks"));
  return html("div", { class: `side ${word}` }, html("h3", {}, say(word)), content);
}

function showItem() {
  const id = view.item;
  byId("item").hidden = !id;
  if (!id) return;
  const centre = html(
    "div",
    { class: "centre" },
    html("h2", {}, itemName(id)),
    html("p", {}, itemFacts(itemOf(id))),
    button({ class: "link" }, leaveItem, say("allItems")),
  );
  refill(byId("item"), centre, side(id, "tail", "leadsTo"), side(id, "head", "follows"));
}
