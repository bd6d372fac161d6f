// Users' text reaches the page through these alone, as text nodes and attribute values, never as markup.
const byId = (id) => document.getElementById(id);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// The page's security policy allows styles set this way, and no style attributes.
function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
  return node;
}

function button(attributes, action, ...children) {
  const node = html("button", attributes, children);
  node.addEventListener("click", action);
  return node;
}

// Replaces a node's children. If one of them had the focus, it passes to the one in its place.
function refill(node, ...children) {
  const focused = [...node.children].indexOf(document.activeElement);
  node.replaceChildren();
  build(node, {}, children).children[focused]?.focus({ preventScroll: true });
}

const data = JSON.parse(byId("data").textContent);
