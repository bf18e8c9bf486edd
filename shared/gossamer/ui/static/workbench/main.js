// Starts the workbench where it was left. That asks nothing of a site: pages come from the console or the archive.

import { byId } from "../dom.js";
import { draft, editor, restore } from "./draft.js";
import { tryDraft } from "./preview.js";
import { watchDisk } from "./saving.js";
import { open, reopen } from "./viewer.js";

const asked = new URLSearchParams(location.search);
const left = restore();
watchDisk();
if (history.state) await reopen(history.state);
else if (asked.has("url")) await open(asked.get("url"), "archive", { key: asked.get("key") });
else if (left) await reopen(left);

const seed = !draft.page && editor.text.trim() && (await tryDraft())?.seed;
const isOpeningAnother = draft.page || byId("address").ariaBusy || byId("url").value;
if (seed && !isOpeningAnother) open(seed, "archive");
