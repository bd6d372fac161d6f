// The list of cards. They are built a batch at a time, so that a long list stays quick.
const BATCH = 30;
const cards = byId("cards");
let listed = [];

function showList(place) {
  const total = passing({ state: "all" }).filter((entry) => !entry.earlier).length;
  byId("title").textContent = say(`${view.kind}Title`, total);
  byId("lead").textContent = say(`${view.kind}Lead`);
  listed = passing();
  cards.replaceChildren();
  showMore();
  showDecisions();
  if (place) returnTo(place);
}

function showMore() {
  cards.append(...listed.slice(cards.children.length, cards.children.length + BATCH).map(card));
  const shown = cards.children.length;
  byId("shown").textContent = shown ? say("shown", shown, listed.length) : say("nothing");
  byId("more").hidden = shown === listed.length;
}

// A decided card stays in the list until the filters change, so that a slip can be seen.
function showDecisions() {
  for (const node of cards.children) showState(node);
  showFilters();
  showItem();
  byId("undo").disabled = !undoable.length;
  byId("draft").textContent = isUnsaved() ? say(draftIsKept ? "unsaved" : "noDraft") : "";
}

// Whether a card's claim can be read: in the window, and under neither the toolbar nor the dock.
function isOnScreen(node) {
  const { left, top, width, height } = node.querySelector("h2").getBoundingClientRect();
  return node.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}

const focusedCard = () => document.activeElement.closest(".card");

function currentPlace() {
  const node = [...cards.children].find((each) => each.getBoundingClientRect().bottom > 0);
  const focus = focusedCard()?.dataset.key;
  return { rank: scrollY && node && entryOf(node).rank, top: node?.getBoundingClientRect().top, focus };
}

function cardAt(index) {
  while (cards.children.length <= index) showMore();
  return cards.children[index];
}

// By rank, because the card itself may have left the list since.
function returnTo({ rank, top, focus }) {
  const at = rank ? listed.findIndex((entry) => entry.rank >= rank) : -1;
  if (at < 0) scrollTo(0, 0);
  else {
    cardAt(Math.min(at + BATCH / 3, listed.length - 1));
    scrollBy(0, cardAt(at).getBoundingClientRect().top - top);
  }
  cardOf(focus)?.focus({ preventScroll: true });
}

const cardOf = (key) => [...cards.children].find((node) => node.dataset.key === key);

function goTo(node) {
  node?.focus({ preventScroll: true });
  node?.scrollIntoView({ block: "nearest" });
  node?.querySelector("h2").scrollIntoView({ block: "nearest" });
}

function goOn(node) {
  if (!node.nextElementSibling) showMore();
  goTo(node.nextElementSibling);
}

byId("more").addEventListener("click", () => goOn(cards.lastElementChild));
