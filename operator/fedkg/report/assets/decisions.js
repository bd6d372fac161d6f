// Decisions are records, which are only ever added. Each names the records of its link that it replaces,
// so files and tabs merge in any order, and two records that never saw each other both stand.
const CHOICES = {
  new: ["accepted", "rejected"],
  implied: ["accepted", "rejected"],
  doubt: ["kept", "removed", "reversed"],
};
const STATE_OF_CHOICE = { kept: "accepted", removed: "rejected", reversed: "rejected" };
const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const DECIDED_EARLIER = new Set(data.records.map(linkKey));
const isOurs = (record) => fits(record) || DECIDED_EARLIER.has(linkKey(record));
const mostlyOurs = (records) => 2 * records.filter(isOurs).length >= records.length;

// Each tab writes a draft of its own and reads all of them, so that none can erase another's.
const OWN_DRAFT = `draft ${randomId()}`;
let ownRecords = [];
let otherRecords = [];
let standing = new Map();
let draftIsKept = true;

function readDrafts() {
  const drafts = namesStored("draft").filter((name) => name !== OWN_DRAFT);
  otherRecords = drafts.map((name) => recall("localStorage", name) ?? []).filter(mostlyOurs).flat();
  settle();
}

function keep(records) {
  ownRecords = records;
  draftIsKept = remember("localStorage", OWN_DRAFT, ownRecords);
  settle();
}

function standingAmong(records) {
  const stands = (group) => {
    const replaced = new Set(group.flatMap((record) => record.replaces));
    return [...new Map(group.map((record) => [record.id, record])).values()].filter(({ id }) => !replaced.has(id));
  };
  return new Map([...Map.groupBy(records, linkKey)].map(([key, group]) => [key, stands(group)]));
}

// A decided link that this report does not list joins the list, so that it can be seen and taken back.
function settle() {
  standing = standingAmong([...data.records, ...otherRecords, ...ownRecords]);
  for (const [key, records] of standing) {
    const [opinion] = opinionsOn(key);
    if (opinion) addEntry(records[0], { kind: opinion.decision in STATE_OF_CHOICE ? "doubt" : "new", earlier: true });
  }
}

const opinionsOn = (key) => (standing.get(key) ?? []).filter(({ decision }) => decision !== "undecided");

function decisionOn(key) {
  const [first, ...others] = opinionsOn(key);
  if (others.some(({ decision }) => decision !== first.decision)) return "disputed";
  return first?.decision ?? "undecided";
}

function stateOf({ key }) {
  const decision = decisionOn(key);
  return STATE_OF_CHOICE[decision] ?? decision;
}

// Makes `opinions` the link's only ones. Returns a function that brings back those it had.
function overrule({ key, head, relation, tail }, opinions) {
  const before = standing.get(key) ?? [{ decision: "undecided", replaces: [] }];
  const replaces = [...new Set(before.flatMap((record) => [...record.replaces, record.id ?? []].flat()))];
  const made = opinions.map(({ decision, from }) => ({ head, relation, tail, decision, from, replaces }));
  keep([...ownRecords, ...made.map((record) => ({ ...record, id: randomId() }))]);
  return () => overrule(entries.get(key), before);
}

// Adds the records that are news. Returns a function that takes them out again.
function merge(records) {
  const isNews = (record) => !standing.get(linkKey(record))?.some(({ id }) => id === record.id);
  const added = new Set(records.filter(isNews));
  keep([...ownRecords, ...added]);
  return () => keep(ownRecords.filter((record) => !added.has(record)));
}

// Throws if this is no decisions file. Version 1 has no ids, and its last entry on a link counts.
async function readDecisions(file) {
  const { format, version, school, decisions } = JSON.parse(await file.text());
  const records = decisions.map(({ head, relation, tail, decision, id, replaces = [] }) => {
    const known = decision === "undecided" || Object.values(CHOICES).flat().includes(decision);
    if (!known || ![head, relation, tail, id ?? "", ...replaces].every((name) => typeof name === "string"))
      throw new TypeError();
    const record = { head, relation, tail, decision, id: id ?? `${decision}-${file.size}`, replaces };
    return [linkKey(record) + id, { ...record, from: file.name }];
  });
  if (format !== data.stamp.format || !(version <= data.stamp.version)) throw new TypeError();
  return { school, records: [...new Map(records).values()] };
}

const idsIn = (byLink) => [...byLink.values()].flatMap((records) => records.map(({ id }) => id)).sort().join();
const IDS_IN_REPORT = idsIn(standingAmong(data.records));
let idsSaved = null;

const isUnsaved = () => ![IDS_IN_REPORT, idsSaved, recall("localStorage", "saved")].includes(idsIn(standing));

function saveDecisions() {
  readDrafts();
  const decisions = [...standing.values()].flat().map(({ from, ...record }) => record);
  const text = JSON.stringify({ ...data.stamp, decisions }, null, 1);
  const address = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  html("a", { href: address, download: "decisions.json" }).click();
  idsSaved = idsIn(standing);
  remember("localStorage", "saved", idsSaved);
}
