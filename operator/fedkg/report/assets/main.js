function notePlace() {
  if (view.page === "review") view.place = currentPlace();
}

function showAll() {
  document.documentElement.lang = view.chinese ? "zh-Hans" : "en";
  document.title = [say("suggestions"), data.stamp.school, "fedkg"].filter(Boolean).join(" · ");
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = say(node.dataset.word);
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = say(node.dataset.label);
  byId("search").placeholder = say("searchNames");
  for (const tab of byId("views").children) {
    tab.setAttribute("aria-current", tab.dataset.view === view.page);
    byId(tab.dataset.view).hidden = tab.dataset.view !== view.page;
  }
  notify();
  showAnswer(data.federation?.comparison);
  if (view.page === "review") showList(view.place);
  else showFederation(data.federation);
}

function changeView(changes) {
  notePlace();
  Object.assign(view, changes);
  showAll();
}

for (const tab of byId("views").children) tab.addEventListener("click", () => changeView({ page: tab.dataset.view }));
byId("language").addEventListener("click", () => changeView({ chinese: !view.chinese }));
for (const leaving of ["pagehide", "visibilitychange"])
  addEventListener(leaving, () => {
    notePlace();
    rememberView();
  });

history.scrollRestoration = "manual";
byId("school").textContent = data.stamp.school;
byId("views").hidden = !data.federation;
if (!data.federation) view.page = "review";
readDrafts();
showAll();
