function showAll() {
  document.documentElement.lang = chinese ? "zh-Hans" : "en";
  document.title = [say("suggestions"), data.federation?.member, "fedkg"].filter(Boolean).join(" · ");
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = say(node.dataset.word);
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = say(node.dataset.label);
  byId("search").placeholder = say("searchNames");
  showReview();
  if (data.federation) showFederation(data.federation);
}

function showView(view) {
  for (const button of byId("views").children) {
    button.setAttribute("aria-current", button.dataset.view === view);
    byId(button.dataset.view).hidden = button.dataset.view !== view;
  }
}

byId("views").hidden = !data.federation;
for (const button of byId("views").children)
  button.addEventListener("click", () => showView(button.dataset.view));
byId("language").addEventListener("click", () => {
  chinese = !chinese;
  showAll();
});
showView("review");
showAll();
