// What the reviewer has decided, by link. It includes earlier decisions on links that this page lacks.
const linkKey = (head, relation, tail) => JSON.stringify([head, relation, tail]);
const decisions = new Map(draft() ?? data.rejected.map((link) => [linkKey(...link), "rejected"]));
let unsaved = false;

// A browser may deny storage to a local file. The page then works without a draft.
function draft() {
  try {
    return JSON.parse(localStorage.getItem(data.digest));
  } catch {
    return null;
  }
}

function keepDraft() {
  unsaved = true;
  try {
    localStorage.setItem(data.digest, JSON.stringify([...decisions]));
  } catch {
    // Leaving the page still asks first.
  }
}

function setDecision(key, decision) {
  if (decision) decisions.set(key, decision);
  else decisions.delete(key);
  keepDraft();
}

function saveDecisions() {
  const entries = [...decisions].map(([key, decision]) => {
    const [head, relation, tail] = JSON.parse(key);
    return { head, relation, tail, decision };
  });
  const text = JSON.stringify({ ...data.stamp, decisions: entries }, null, 1);
  const address = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  html("a", { href: address, download: "decisions.json" }).click();
  unsaved = false;
}

// Adds a saved file's decisions and counts them. Throws, changing nothing, if it is no such file.
function openDecisions(text) {
  const { format, version, decisions: entries } = JSON.parse(text);
  const sound = ({ head, relation, tail, decision }) =>
    [head, relation, tail].every((name) => typeof name === "string") &&
    ["accepted", "rejected"].includes(decision);
  if (format !== data.stamp.format || version > data.stamp.version || !entries.every(sound))
    throw new TypeError();
  for (const { head, relation, tail, decision } of entries)
    decisions.set(linkKey(head, relation, tail), decision);
  keepDraft();
  return entries.length;
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
