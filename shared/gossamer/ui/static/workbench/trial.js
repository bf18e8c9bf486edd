// Tries the draft on a few other pages, and shows where it falls short.

import { byId, make, plural } from "../dom.js";
import { askFor } from "./asking.js";
import { editor, on, see } from "./draft.js";
import { open, reopen } from "./viewer.js";

let last = { text: null, pages: [] };

function visit(page) {
  // A detail page gets some of its values from the listing that leads to it.
  see(...last.pages.filter((other) => other.leads_on).map((other) => other.page));
  if (page.page) reopen(page);
  else open(page.url);
}

function row(page) {
  const source = page.archived ? "From the archive. " : "";
  const link = make("button", { type: "button", title: `${source}Open it here`, onclick: () => visit(page) }, page.label);
  const said = ({ field, problem }) => make("li", { className: "failed" }, ...(field ? [make("b", {}, make("bdi", {}, field)), " "] : []), problem);
  const fine = make("span", { className: "ok" }, page.rows ? plural(page.rows, "row") : "passed through");
  return make("tr", {}, make("th", { scope: "row" }, link), make("td", {}, page.shortfalls.length ? make("ul", {}, ...page.shortfalls.map(said)) : fine));
}

// On how many pages it falls short, or null if it cannot be tried or a newer trial has begun.
export async function tryElsewhere() {
  const text = editor.text;
  byId("trial-says").textContent = "Trying the draft on other pages…";
  const tried = last.pages.map(({ page }) => page).filter(Boolean);
  const trial = await askFor(byId("tried"), "trial", { tried });
  if (!trial) return null;
  last = { text, pages: trial.pages ?? last.pages };
  const pages = trial.pages ?? [];
  const short = pages.filter((page) => page.shortfalls.length);
  const verdict = short.length ? `It falls short on ${short.length} of` : "Nothing is missing on";
  byId("trial-says").textContent = trial.error ?? (pages.length ? `${verdict} ${plural(pages.length, "page")}.` : "There is nothing to try without a seed and a field.");
  byId("shortfall-count").hidden = !short.length;
  byId("shortfall-count").textContent = short.length;
  const worstFirst = [...short, ...pages.filter((page) => !short.includes(page))];
  byId("tried").replaceChildren(make("table", {}, make("tbody", {}, ...worstFirst.map(row))));
  markIfStale();
  return trial.error ? null : short.length;
}

export const hasBeenTried = () => last.text === editor.text;

function markIfStale() {
  byId("tried").classList.toggle("stale", !hasBeenTried());
}

on("edited", markIfStale);
byId("try-now").onclick = tryElsewhere;
