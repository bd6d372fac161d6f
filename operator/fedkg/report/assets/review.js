// The list of suggestions. Cards are built a batch at a time, so that a long list stays quick.
const BATCH = 30;
const STATES = ["all", "undecided", "accepted", "rejected"];
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = data.entities.map((names) => plain(names.join(" ")));
const suggestions = data.suggestions.map((suggestion, place) => ({
  ...suggestion,
  rank: place + 1,
  key: linkKey(entityId(suggestion.head), suggestion.relation, entityId(suggestion.tail)),
  text: `${searchable[suggestion.head]} ${plain(suggestion.relation)} ${searchable[suggestion.tail]}`,
}));
const cards = byId("cards");
let wantedState = "all";
let matching = [];

function showReview() {
  byId("title").textContent = say("title", suggestions.length);
  const relations = [...new Set(suggestions.map((suggestion) => suggestion.relation))].sort();
  fillChoices(
    "relation",
    say("allRelations"),
    relations.map((relation) => [relation, relation]),
  );
  const floors = [0.25, 0.5, 0.75, 0.9].map((floor) => [floor, say("atLeast", percent(floor))]);
  fillChoices("probability", say("anyProbability"), floors);
  const stateButton = (state) => html("button", { "data-state": state }, say(state), " ", html("b", {}));
  byId("states").replaceChildren(...STATES.map(stateButton));
  filter();
}

function fillChoices(id, any, choices) {
  const chosen = byId(id).value;
  byId(id).replaceChildren(
    ...[["", any], ...choices].map(([value, text]) => html("option", { value }, text)),
  );
  byId(id).value = chosen;
}

function filter() {
  const words = plain(byId("search").value).split(/\s+/);
  const [relation, floor] = [byId("relation").value, Number(byId("probability").value)];
  matching = suggestions.filter(
    (suggestion) =>
      suggestion.probability >= floor &&
      ["", suggestion.relation].includes(relation) &&
      ["all", stateOf(suggestion)].includes(wantedState) &&
      words.every((word) => suggestion.text.includes(word)),
  );
  cards.replaceChildren();
  showMore();
  showTally();
}

function showMore() {
  cards.append(...matching.slice(cards.children.length, cards.children.length + BATCH).map(card));
  const shown = cards.children.length;
  byId("shown").textContent = shown ? say("shown", shown, matching.length) : say("nothing");
  byId("more").hidden = shown === matching.length;
}

function showTally() {
  const counts = { all: suggestions.length, undecided: 0, accepted: 0, rejected: 0 };
  for (const suggestion of suggestions) counts[stateOf(suggestion)] += 1;
  for (const button of byId("states").children) {
    button.lastChild.textContent = counts[button.dataset.state].toLocaleString("en");
    button.setAttribute("aria-pressed", button.dataset.state === wantedState);
  }
  byId("tally").textContent = say("tally", counts.all - counts.undecided, counts.all);
  for (const state of ["accepted", "rejected"]) {
    styled(byId(`${state}-share`), { width: `${(100 * counts[state]) / (counts.all || 1)}%` });
  }
}

// A decided card stays in the list until the filters change, so that a slip can be undone.
function decide(node, decision) {
  const suggestion = suggestions[node.dataset.rank - 1];
  const undone = stateOf(suggestion) === decision;
  setDecision(suggestion.key, undone ? null : decision);
  showState(node, suggestion);
  showTally();
  byId("notice").textContent = "";
  return !undone;
}

function goTo(node) {
  node?.focus({ preventScroll: true });
  node?.scrollIntoView({ block: "nearest" });
}

function goOn(node) {
  if (node && !node.nextElementSibling) showMore();
  goTo(node ? node.nextElementSibling : cards.firstElementChild);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("review").hidden) return;
  const key = event.key.toLowerCase();
  const node = event.target.closest(".card");
  const decision = { a: "accepted", r: "rejected" }[key];
  if (event.target === byId("search") && key === "enter") goOn(null);
  else if (event.target.matches("input, select")) return;
  else if (key === "/") byId("search").focus();
  else if (key === "j" || (node && key === "arrowdown")) goOn(node);
  else if (node && (key === "k" || key === "arrowup")) goTo(node.previousElementSibling);
  else if (decision && !event.repeat) {
    if (!node || decide(node, decision)) goOn(node);
  } else return;
  event.preventDefault();
}

async function onFile({ target }) {
  try {
    byId("notice").textContent = say("opened", openDecisions(await target.files[0].text()));
  } catch {
    byId("notice").textContent = say("notDecisions");
  }
  target.value = "";
  filter();
}

document.addEventListener("keydown", onKey);
for (const id of ["search", "relation", "probability"]) byId(id).addEventListener("input", filter);
byId("states").addEventListener("click", ({ target }) => {
  wantedState = target.closest("button")?.dataset.state ?? wantedState;
  filter();
});
cards.addEventListener("click", ({ target }) => {
  if (target.dataset.decision) decide(target.closest(".card"), target.dataset.decision);
});
byId("more").addEventListener("click", () => goOn(cards.lastElementChild));
byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", onFile);
byId("save").addEventListener("click", () => {
  saveDecisions();
  byId("notice").textContent = say("saved");
});
