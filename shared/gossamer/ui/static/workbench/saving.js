// Saves the draft, once it has been tried elsewhere, and never over a change on disk that was not seen.

import { byId, make, plural } from "../dom.js";
import { ask, askFor } from "./asking.js";
import { dismiss, draft, editor, on, replaceDraft, setAside, setSaved, siteName } from "./draft.js";
import { showTab } from "./preview.js";
import { hasBeenTried, tryElsewhere } from "./trial.js";

const LOOK_EVERY = 2000;
const baseVersion = () => (siteName() === draft.saved.name ? draft.saved.version : "");
let attempt = null; // the save that waits for a trial
let saves = 0;
let conflict = null; // the version on disk and the text that the diff is of

async function tryThenSave(run) {
  if (hasBeenTried() || editor.text === draft.saved.text) return save(run);
  const mine = (attempt = {});
  hold("Trying it on other pages first…", run);
  const short = await tryElsewhere();
  if (attempt !== mine) return;
  if (short === 0) return save(run);
  hold(short ? `Not saved yet: it falls short on ${plural(short, "page")}.` : "Not saved yet: it could not be tried.", run);
  showTab("trial");
  byId("held").scrollIntoView({ block: "nearest" });
}

function hold(reason, run) {
  byId("held").hidden = false;
  byId("why-held").textContent = reason;
  byId("anyway").onclick = () => save(run);
}

async function save(run, overwritten = null) {
  if (byId("saving").ariaBusy) return;
  const [name, text] = [siteName(), editor.text];
  attempt = null;
  saves += 1;
  dismiss("held");
  const answer = await askFor(byId("saving"), "save", { version: overwritten?.version ?? baseVersion() });
  if (answer.error) return showConflict({ ...answer, error: `Not saved: ${answer.error}` }, name, run);
  conflict = null;
  dismiss("unsaved");
  if (overwritten?.text) setAside({ text: overwritten.text, reason: "The version on disk was overwritten." });
  setSaved({ name, text, version: answer.version });
  if (editor.text === text) byId("saved").textContent = "Saved";
  if (run) document.body.appendChild(make("form", { method: "post", action: answer.run })).requestSubmit();
}

function showConflict({ error, disk, diff = [] }, name, run) {
  const line = (text) => (text[0] === "@" ? make("span", { className: "quiet" }, "⋯") : make({ "-": "del", "+": "ins" }[text[0]] ?? "span", {}, text));
  byId("unsaved").hidden = false;
  byId("saved").textContent = "Not saved";
  dismiss("restored");
  conflict = disk && { version: disk.version, text: editor.text };
  byId("why-unsaved").textContent = error;
  byId("difference").hidden = !diff.length || !disk.version;
  byId("diff").replaceChildren(...diff.slice(1).map(line));
  byId("ours").hidden = !disk;
  byId("theirs").hidden = !disk?.version;
  byId("ours").textContent = disk?.version ? "Overwrite it" : "Save it again";
  byId("ours").onclick = () => save(run, disk);
  byId("theirs").onclick = () => {
    replaceDraft(disk.text);
    setSaved({ name, ...disk });
    showIfUnsaved();
    dismiss("unsaved");
  };
}

async function lookAtDisk() {
  const [{ name, version }, text, savesBefore] = [draft.saved, editor.text, saves];
  if (!version || name !== siteName() || document.hidden || byId("saving").ariaBusy) return;
  const { disk, ...answer } = await ask("disk", { version });
  const isOutdated = saves !== savesBefore || draft.saved.version !== version;
  if (isOutdated || (answer.error && !disk)) return;
  const agrees = disk?.version && disk.text === text;
  if (agrees) setSaved({ name, ...disk });
  if (disk && !agrees) {
    const isShown = !byId("unsaved").hidden && conflict?.version === disk.version && conflict.text === text;
    if (!isShown) showConflict({ disk, ...answer }, name, false);
  } else if (conflict) {
    conflict = null;
    dismiss("unsaved");
    showIfUnsaved();
  }
}

export async function watchDisk() {
  await lookAtDisk();
  setTimeout(watchDisk, LOOK_EVERY);
}

function showIfUnsaved() {
  byId("saved").textContent = editor.text === draft.saved.text ? "" : "Not saved";
}

on("edited", () => {
  showIfUnsaved();
  attempt = null;
  dismiss("held");
});
byId("saving").onsubmit = (event) => {
  event.preventDefault();
  tryThenSave(event.submitter?.id === "run");
};
addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("saving").requestSubmit();
  }
});
