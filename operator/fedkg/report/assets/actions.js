// What the reviewer does: decide, undo, open and save, by pointer or by key.
const undoable = [];
const notify = (...texts) => (byId("notice").textContent = texts.filter(Boolean).join(" "));

function decide(node, decision) {
  const entry = entryOf(node);
  if (decisionOn(entry.key) === decision) return;
  undoable.push({ revert: overrule(entry, [{ decision }]), entry });
  notify();
  showDecisions();
}

function undo() {
  if (!undoable.length) return;
  const { revert, entry, fileName } = undoable.pop();
  revert();
  notify(say("undone", entry ? linkInWords(entry) : fileName));
  if (cardOf(entry?.key)) showDecisions();
  else showList(currentPlace());
  goTo(cardOf(entry?.key));
}

// A file that names another school, or mostly other items, gives only what fits, and only if the reviewer agrees.
function open({ school, records }, fileName) {
  const elsewhere = school && data.stamp.school && school !== data.stamp.school;
  const foreign = records.length > 0 && (elsewhere || !mostlyOurs(records));
  const taken = foreign ? records.filter(fits) : records;
  const question = say("takeForeign", school || fileName, taken.length, records.length);
  if (foreign && !(taken.length && confirm(question))) return notify(say("foreign", school || fileName));
  undoable.push({ revert: merge(taken), fileName });
  const decided = new Set(taken.filter(({ decision }) => decision !== "undecided").map(linkKey));
  const disputes = [...decided].filter((key) => decisionOn(key) === "disputed").length;
  notify(say("opened", decided.size), disputes && say("disputes", disputes));
  showList(currentPlace());
}

function onFile({ target }) {
  const [file] = target.files;
  readDecisions(file)
    .then((content) => open(content, file.name), () => notify(say("notDecisions")))
    .finally(() => (target.value = ""));
}

// A key acts on the focused card only while it is on screen, and never moves on by itself.
// Otherwise it just selects the first card in view.
function onCard(action) {
  const node = focusedCard();
  if (node && isOnScreen(node)) return action(node);
  const all = [...cards.children];
  goTo(all.find(isOnScreen) ?? all.find((each) => each.getBoundingClientRect().bottom > 0));
}

const choose = (place) => onCard((node) => decide(node, CHOICES[entryOf(node).kind][place]));
const next = () => onCard(goOn);
const previous = () => onCard((node) => goTo(node.previousElementSibling));
const KEYS = { j: next, k: previous, a: () => choose(0), r: () => choose(1), u: undo, "/": () => byId("search").focus() };
const CARD_KEYS = { arrowdown: next, arrowup: previous };

function keyAction({ key, target, ctrlKey, metaKey, altKey, shiftKey, repeat }) {
  const name = key.toLowerCase();
  if (target.matches("input, select")) return target === byId("search") && name === "enter" && next;
  if (ctrlKey || metaKey) return name === "z" && !shiftKey && undo;
  if (altKey || (repeat && "aru".includes(name))) return false;
  return KEYS[name] ?? (focusedCard() && CARD_KEYS[name]);
}

document.addEventListener("keydown", (event) => {
  const action = view.page === "review" && !event.isComposing && keyAction(event);
  if (!action) return;
  event.preventDefault();
  action();
});
cards.addEventListener("click", ({ target }) => {
  const [node, { decision }] = [target.closest(".card"), target.dataset];
  if (decision) decide(node, decisionOn(node.dataset.key) === decision ? "undecided" : decision);
});
byId("undo").addEventListener("click", undo);
byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", onFile);
byId("save").addEventListener("click", () => {
  saveDecisions();
  notify(say("saved"));
  showDecisions();
});
// The dock's buttons leave the focus on the card, so that the keys go on from there.
for (const id of ["undo", "open", "save"]) byId(id).addEventListener("mousedown", (event) => event.preventDefault());
for (const change of ["storage", "focus"])
  addEventListener(change, () => {
    const before = [idsIn(standing), byId("draft").textContent !== ""].join();
    readDrafts();
    if (before !== [idsIn(standing), isUnsaved()].join()) showDecisions();
  });
addEventListener("beforeunload", (event) => ownRecords.length && isUnsaved() && event.preventDefault());
