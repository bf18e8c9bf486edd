// The site file that is being written and the pages that it is written from, kept through a reload.

import { byId } from "../dom.js";
import { Editor } from "./editor.js";

const MOST_SEEN = 12;

// The parts of the workbench tell each other what has happened, and so need not import each other.
export const announce = (name, detail) => document.dispatchEvent(new CustomEvent(`bench:${name}`, { detail }));
export const on = (name, react) => document.addEventListener(`bench:${name}`, ({ detail }) => react(detail));

export const editor = new Editor(() => announce("edited"));
export const siteName = () => byId("name").value.trim().replace(/\.ya?ml$/i, "");

export const draft = {
  saved: { name: siteName(), text: editor.text, version: byId("saving").dataset.version }, // the file it began as
  starter: "", // what was written for the user when a page was first opened
  page: null,
  seen: [], // the ids of the pages opened before
  aside: null, // a text that gave way to another, and what to say of it
};

export const isUntouched = () => !draft.saved.version && ["", draft.starter.trim()].includes(editor.text.trim());
export const isUnsaved = () => editor.text !== draft.saved.text && !isUntouched();

export function see(...pages) {
  draft.seen = [...draft.seen.filter((page) => !pages.includes(page)), ...pages].slice(-MOST_SEEN);
}

// Each tab has its own drafts, one for each site and one for a new site.
const storageKey = () => `draft ${byId("saving").dataset.folder} ${draft.saved.name}`;

let isKept = false;

export function keep() {
  try {
    sessionStorage.setItem(storageKey(), JSON.stringify({ ...draft, name: byId("name").value, text: editor.text, unsaved: isUnsaved() }));
    isKept = true;
  } catch {
    isKept = false; // storage is full or forbidden
  }
}

// The page that was open, if this is a return to unsaved work.
export function restore() {
  let kept;
  try {
    kept = JSON.parse(sessionStorage.getItem(storageKey()));
  } catch {
    return null;
  }
  draft.seen = kept?.seen ?? [];
  setAside(kept?.aside ?? null);
  if (!kept?.unsaved) return null;
  Object.assign(draft, { saved: kept.saved, starter: kept.starter });
  byId("name").value = kept.name;
  editor.text = kept.text;
  byId("restored").hidden = false;
  return kept.page;
}

// Whichever text loses to another can be brought back.
export function setAside(aside) {
  draft.aside = aside;
  if (!aside) return dismiss("aside");
  byId("aside").hidden = false;
  byId("why-aside").textContent = aside.reason;
}

export function replaceDraft(text) {
  if (isUnsaved()) setAside({ text: editor.text, reason: "Your draft was set aside." });
  editor.text = text;
  keep();
}

// A button that is hidden would take the keyboard's focus with it.
export function dismiss(id) {
  if (byId(id).contains(document.activeElement)) byId("save").focus();
  byId(id).hidden = true;
}

export function setSaved(file) {
  if (isKept && file.name !== draft.saved.name) sessionStorage.removeItem(storageKey());
  draft.saved = file;
  dismiss("restored");
  setAddress();
  keep();
}

// Back then returns to the page that was open before, with the draft as it is now.
export function setAddress(isNewPage = false) {
  const { saved, page } = draft;
  const query = new URLSearchParams({ ...(saved.name && { site: saved.name }), ...(page && { url: page.url }) });
  history[isNewPage ? "pushState" : "replaceState"](page, "", `?${query}`);
}

on("edited", keep);
byId("name").addEventListener("input", keep);
byId("discard").onclick = () => {
  const starter = draft.page?.starter ?? "";
  replaceDraft(draft.saved.version ? draft.saved.text : starter);
  draft.starter = starter;
  dismiss("restored");
  keep();
};
byId("bring-back").onclick = () => {
  const { text } = draft.aside;
  setAside(null);
  replaceDraft(text);
};
byId("forget").onclick = () => {
  setAside(null);
  keep();
};

// The draft outlives a visit to another page, but not the tab, and a browser does not say which is coming.
let staysInTab = false;
addEventListener("click", ({ target }) => (staysInTab = Boolean(target.closest("a[href]"))));
addEventListener("beforeunload", (event) => {
  if (isUnsaved() && !(staysInTab && isKept)) event.preventDefault();
  staysInTab = false;
});
