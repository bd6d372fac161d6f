// What the browser keeps for this report. It may deny storage to a local file, and the page works without.
const PREFIX = JSON.stringify(["fedkg", data.stamp.school, location.pathname]);

function recall(area, name) {
  try {
    return JSON.parse(window[area].getItem(PREFIX + name));
  } catch {
    return null;
  }
}

function remember(area, name, value) {
  try {
    window[area].setItem(PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

function namesStored(start) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

// Where the reader is. A reloaded tab goes back to its own view, and a new tab to the latest one.
const NO_FILTERS = { search: "", item: "", relation: "", floor: 0, state: "all" };
const view = {
  page: "review",
  chinese: navigator.language.startsWith("zh"),
  kind: "new",
  place: null,
  ...NO_FILTERS,
  ...(recall("sessionStorage", "view") ?? recall("localStorage", "view")),
};

function rememberView() {
  for (const area of ["sessionStorage", "localStorage"]) remember(area, "view", view);
}
