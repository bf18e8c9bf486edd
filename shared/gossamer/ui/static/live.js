// Keeps a page up to date, if it has an element with `data-live`: the seconds between looks.
//
// A page that is costly to read also gives a `data-source`, which answers with that element alone.
// The rest is then read only when the element's `data-stage` has changed.

import { byId } from "./dom.js";
import { morph } from "./morph.js";

const marker = () => document.querySelector("[data-live]");
let shownStage = marker()?.dataset.stage;
let choices = 0; // an answer is dropped if a menu has asked for another since
let choosing = Promise.resolve();

async function read(address) {
  const response = await fetch(address);
  if (!response.ok && response.status !== 404) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function show(page) {
  morph(byId("main"), page.getElementById("main"));
  shownStage = marker()?.dataset.stage;
}

async function refresh() {
  await choosing;
  const before = choices;
  // A button must not turn into another between the press and the release.
  const mayShow = () => before === choices && !document.querySelector("main :active, form[aria-busy=true]");
  const { id, dataset } = marker();
  if (dataset.source) {
    const fresh = (await read(dataset.source)).getElementById(id);
    if (fresh && mayShow()) morph(marker(), fresh);
    if (fresh && fresh.dataset.stage === shownStage) return;
  }
  const page = await read(location.href);
  if (mayShow()) show(page);
}

export async function keepFresh() {
  while (marker()) {
    await new Promise((resolve) => setTimeout(resolve, marker().dataset.live * 1000));
    if (marker() && !document.hidden) byId("offline").hidden = await refresh().then(() => true, () => false);
  }
}

// Shows what a form asks for without leaving the page, so that its menu keeps the focus.
export function choose(form) {
  const address = `${location.pathname}?${new URLSearchParams(new FormData(form))}`;
  const choice = ++choices;
  history.replaceState(null, "", address);
  choosing = read(address).then((page) => choice === choices && show(page), () => location.reload());
}
