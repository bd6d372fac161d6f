// The school's graph, and the entries to review: suggestions, and known links that look wrong.
const CODE_LENGTH = 24;
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const linkKey = ({ head, relation, tail }) => JSON.stringify([head, relation, tail]);

const namesakes = Map.groupBy(data.items, ([, label]) => label);

function describeItem([id, label = id, description, type, level]) {
  // A long id, such as a UUID, is worth showing only to tell two items of one name apart.
  const short = id.replace(/^\w+:\/\/.*[/#](?=.)/, "");
  const telling = id !== label && (short.length <= CODE_LENGTH || namesakes.get(label).length > 1);
  const code = telling ? short : "";
  return { id, label, code, description, type, level, text: plain(`${label} ${short}`) };
}

const items = new Map(data.items.map((row) => [row[0], describeItem(row)]));
const itemOf = (id) => items.get(id) ?? describeItem([id]);
const idAt = (place) => data.items[place][0];
const linkAt = ([head, relation, tail]) => ({
  head: idAt(head),
  relation: data.relations[relation],
  tail: idAt(tail),
});

const links = data.links.map(linkAt);
const linksBy = { head: Map.groupBy(links, (link) => link.head), tail: Map.groupBy(links, (link) => link.tail) };
const isKnown = ({ head, relation, tail }) =>
  linksBy.head.get(head)?.some((link) => link.relation === relation && link.tail === tail);
const fits = ({ head, relation, tail }) =>
  items.has(head) && items.has(tail) && data.relations.includes(relation);

const entries = new Map();
const entryCounts = { new: 0, implied: 0, doubt: 0 };

function addEntry({ head, relation, tail }, details) {
  const link = { head, relation, tail };
  const [key, text] = [linkKey(link), `${itemOf(head).text} ${itemOf(tail).text}`];
  if (!entries.has(key)) entries.set(key, { ...details, ...link, key, text, rank: ++entryCounts[details.kind] });
}

for (const entry of data.entries) addEntry(linkAt(entry.link), entry);
