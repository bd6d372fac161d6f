// The filters. Each control's counts follow all the other filters.
const STATES = ["all", "undecided", "accepted", "rejected", "disputed"];
const FLOORS = [0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
const searchWords = () => plain(view.search).split(/\s+/).filter(Boolean);
const hasWords = (text, words) => words.every((word) => text.includes(word));

// The entries that pass the filters, with `changes` made to them.
function passing(changes = {}) {
  const { kind, item, relation, floor, state } = { ...view, ...changes };
  const words = searchWords();
  return [...entries.values()].filter(
    (entry) =>
      (!kind || entry.kind === kind) &&
      (!item || entry.head === item || entry.tail === item) &&
      (!relation || entry.relation === relation) &&
      (entry.kind === "doubt" || (entry.probability ?? 0) >= floor) &&
      (state === "all" || stateOf(entry) === state) &&
      hasWords(entry.text, words),
  );
}

function countBy(list, property) {
  const groups = Map.groupBy(list, property);
  return (value) => groups.get(value)?.length ?? 0;
}

function showButtons(id, filter, values, count) {
  const choice = (value) =>
    button(
      { "aria-pressed": view[filter] === value, "data-value": value },
      () => setFilters({ [filter]: value }),
      [say(value), " ", html("b", {}, number(count(value)))],
    );
  refill(byId(id), values.map(choice));
}

function showMenu(filter, any, choices) {
  const option = ([value, text, count]) => html("option", { value }, `${text} (${number(count)})`);
  refill(byId(filter), html("option", { value: NO_FILTERS[filter] }, say(any)), choices.map(option));
  byId(filter).value = view[filter];
}

function showKinds() {
  const kinds = Object.keys(entryCounts).filter((kind) => entryCounts[kind] || kind === "new" || kind === view.kind);
  showButtons("kinds", "kind", kinds, countBy(passing({ kind: "" }), (entry) => entry.kind));
}

function showStates() {
  const list = passing({ state: "all" });
  const count = countBy(list, stateOf);
  const anyDispute = view.state === "disputed" || [...standing.keys()].some((key) => decisionOn(key) === "disputed");
  const states = STATES.filter((state) => state !== "disputed" || anyDispute);
  showButtons("states", "state", states, (state) => (state === "all" ? list.length : count(state)));
  byId("tally").textContent = say("tally", count("accepted") + count("rejected"), list.length);
  for (const state of ["accepted", "rejected"])
    styled(byId(`${state}-share`), { width: `${(100 * count(state)) / (list.length || 1)}%` });
}

function showRelations() {
  const count = countBy(passing({ relation: "" }), (entry) => entry.relation);
  const relations = new Set([...entries.values()].map((entry) => entry.relation));
  const offered = [...relations.add(view.relation)].filter((each) => each && (count(each) || each === view.relation));
  showMenu("relation", "allRelations", offered.sort().map((each) => [each, termName(each), count(each)]));
}

// Only steps that shorten the list, and leave something in it.
function showFloors() {
  const list = passing({ floor: 0 });
  const counts = FLOORS.map((floor) => list.filter((entry) => entry.probability >= floor).length);
  const steps = FLOORS.map((floor, at) => [floor, say("atLeast", percent(floor)), counts[at]]).filter(
    ([floor, , count], at) => floor === view.floor || (count < list.length && count > (counts[at + 1] ?? 0)),
  );
  showMenu("floor", "anyProbability", steps);
  byId("floor").hidden = view.kind === "doubt";
}

function showFilters() {
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("clear").hidden = Object.keys(NO_FILTERS).every((filter) => view[filter] === NO_FILTERS[filter]);
  for (const show of [showKinds, showStates, showRelations, showFloors, showPicks]) show();
}

function setFilters(changes) {
  Object.assign(view, changes);
  showList();
  scrollTo(0, 0);
}

byId("search").addEventListener("input", ({ target }) => setFilters({ search: target.value }));
byId("relation").addEventListener("change", ({ target }) => setFilters({ relation: target.value }));
byId("floor").addEventListener("change", ({ target }) => setFilters({ floor: Number(target.value) }));
byId("clear").addEventListener("click", () => setFilters(NO_FILTERS));
byId("review").addEventListener("click", (event) => {
  const item = event.target.closest("[data-item]")?.dataset.item;
  if (item === undefined) return;
  event.preventDefault();
  if (!view.item) view.left = { search: view.search, place: currentPlace() };
  setFilters({ item, search: "" });
  byId("item").focus({ preventScroll: true });
});

// Back to where the reader was before looking at an item.
function leaveItem() {
  Object.assign(view, { item: "", search: view.left?.search ?? "" });
  showList(view.left?.place);
}
