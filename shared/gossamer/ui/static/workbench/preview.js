// What the site file makes of the open page: its items, its links, and what is wrong.

import { byId, make } from "../dom.js";
import { askFor, ignoreAnswerFor } from "./asking.js";
import { announce, draft, editor, on, siteName } from "./draft.js";
import { pickAgain } from "./lesson.js";
import { open } from "./viewer.js";

const LONGEST = 200;
const TYPING_PAUSE = 250;
const TABS = ["items", "links", "trial"];
let typing;

// The box that clips takes its direction from the text, so right-to-left text keeps its beginning.
function cell(value) {
  if (value == null) return make("div", { className: "none" }, "empty");
  const texts = Array.isArray(value) && value.length && value.every((member) => typeof member === "string");
  const text = texts ? value.join(" · ") : typeof value === "string" ? value : JSON.stringify(value);
  return make("div", { dir: "auto" }, text.slice(0, LONGEST));
}

const fieldsOf = (items) => [...new Set(items.flatMap(Object.keys))].filter((name) => name !== "_url" && name !== "_target");

function table(target, items, named) {
  const columns = fieldsOf(items);
  const heading = (name) => make("th", {}, make("button", { type: "button", title: "Pick it again", onclick: () => pickAgain(name) }, name));
  const row = (item) => make("tr", {}, ...columns.map((name) => make("td", {}, cell(item[name]))));
  return make(
    "table",
    { className: "items" },
    ...(named ? [make("caption", {}, target)] : []),
    make("thead", {}, make("tr", {}, ...columns.map(heading))),
    make("tbody", {}, ...items.map(row)),
  );
}

function remainder(shown, count, none) {
  const text = !count ? none : count > shown ? `and ${(count - shown).toLocaleString("en")} more` : "";
  return text ? [make("p", { className: "quiet" }, text)] : [];
}

function problemOf(said) {
  const [, file, line, text] = said.match(/^(?:.*?[/\\])?([^/\\]*?)\.ya?ml:(\d+): (.*)/is) ?? [];
  return [siteName(), "draft"].includes(file) ? { line: Number(line), text: `Line ${line}: ${text}` } : { text: said };
}

function showProblems(problems) {
  const button = ({ line, text }) =>
    make("button", { type: "button", className: "notice bad", onclick: () => line && editor.goTo(line) }, text);
  byId("remarks").replaceChildren(...problems.map(button));
}

function showResults(tried) {
  byId("remarks").replaceChildren(...tried.hints.map((hint) => make("p", { className: "notice" }, hint)));
  byId("item-count").textContent = tried.item_count.toLocaleString("en");
  byId("link-count").textContent = tried.link_count.toLocaleString("en");
  const noPage = !draft.page && "The file is valid. Open a page to see what it gives.";
  const targets = Map.groupBy(tried.items, (item) => item._target);
  byId("items").replaceChildren(
    ...[...targets].map(([target, items]) => table(target, items, tried.targets.length > 1)),
    ...remainder(tried.items.length, tried.item_count, noPage || "This page gives no items."),
  );
  byId("known-fields").replaceChildren(...(tried.targets.length ? fieldsOf(tried.items) : []).map((name) => new Option(name)));
  const link = (url, index) =>
    make("li", {}, make("button", { type: "button", title: "Open it here", onclick: () => open(url) }, tried.labels[index]));
  byId("links").replaceChildren(
    make("ul", {}, ...tried.links.map(link)),
    ...remainder(tried.links.length, tried.link_count, noPage || "No link on this page is followed."),
  );
}

export async function tryDraft() {
  clearTimeout(typing);
  const tried = await askFor(byId("remarks"), "try");
  if (!tried) return null;
  const problems = (tried.error ? [tried.error] : tried.problems).map(problemOf);
  editor.markWrong(problems.map(({ line }) => line));
  byId("preview").classList.toggle("stale", problems.length > 0);
  if (problems.length) {
    showProblems(problems);
  } else {
    showResults(tried);
    announce("tried", tried);
  }
  return tried;
}

export function showTab(shown) {
  for (const tab of TABS) {
    byId(tab).hidden = tab !== shown;
    byId(`show-${tab}`).ariaPressed = String(tab === shown);
  }
}

function refresh(tab) {
  showTab(tab);
  tryDraft();
}

for (const tab of TABS) byId(`show-${tab}`).onclick = () => showTab(tab);
on("opened", () => refresh("items"));
on("written", (action) => refresh(["follow", "next"].includes(action) ? "links" : "items"));
on("edited", () => {
  clearTimeout(typing);
  ignoreAnswerFor(byId("remarks"));
  byId("remarks").ariaBusy = "true";
  typing = setTimeout(tryDraft, TYPING_PAUSE);
});
