// What the site file makes of the open page: its items, its links, and what is wrong.

import { byId, make } from "../dom.js";

const LONGEST = 200;

function cell(value) {
  if (value == null) return make("span", { className: "none" }, "empty");
  const texts = Array.isArray(value) && value.length && value.every((member) => typeof member === "string");
  return make("bdi", {}, (texts ? value.join(" · ") : typeof value === "string" ? value : JSON.stringify(value)).slice(0, LONGEST));
}

function table(target, items, named) {
  const columns = [...new Set(items.flatMap(Object.keys))].filter((name) => name !== "_url" && name !== "_target");
  const row = (item) => make("tr", {}, ...columns.map((name) => make("td", {}, make("div", {}, cell(item[name])))));
  return make(
    "table",
    { className: "items" },
    ...(named ? [make("caption", {}, target)] : []),
    make("thead", {}, make("tr", {}, ...columns.map((name) => make("th", {}, name)))),
    make("tbody", {}, ...items.map(row)),
  );
}

function remainder(shown, count, none) {
  const text = !count ? none : count > shown ? `and ${(count - shown).toLocaleString("en")} more` : "";
  return text ? [make("p", { className: "quiet" }, text)] : [];
}

export function showProblems(problems, goTo) {
  byId("preview").classList.add("stale");
  const button = ({ line, text }) =>
    make("button", { type: "button", className: "notice bad", onclick: () => line && goTo(line) }, text);
  byId("remarks").replaceChildren(...problems.map(button));
}

export function showResults(tried, hasPage, open) {
  byId("preview").classList.remove("stale");
  byId("remarks").replaceChildren(...tried.hints.map((hint) => make("p", { className: "notice" }, hint)));
  byId("item-count").textContent = tried.item_count.toLocaleString("en");
  byId("link-count").textContent = tried.link_count.toLocaleString("en");
  const noPage = !hasPage && "The file is valid. Open a page to see what it gives.";
  const targets = Map.groupBy(tried.items, (item) => item._target);
  byId("items").replaceChildren(
    ...[...targets].map(([target, items]) => table(target, items, tried.targets.length > 1)),
    ...remainder(tried.items.length, tried.item_count, noPage || "This page gives no items."),
  );
  const link = (url) => make("li", {}, make("button", { type: "button", title: "Open it here", onclick: () => open(url) }, url));
  byId("links").replaceChildren(
    make("ul", {}, ...tried.links.map(link)),
    ...remainder(tried.links.length, tried.link_count, noPage || "No link on this page is followed."),
  );
}

export function showTab(shown) {
  for (const tab of ["items", "links"]) {
    byId(tab).hidden = tab !== shown;
    byId(`show-${tab}`).ariaPressed = String(tab === shown);
  }
}

for (const tab of ["items", "links"]) byId(`show-${tab}`).onclick = () => showTab(tab);
