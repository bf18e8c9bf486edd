// Ties the page, the picks, the site file and the preview together. Every decision is the server's.

import { byId, make, plural } from "../dom.js";
import { Editor } from "./editor.js";
import { Glass } from "./glass.js";
import { Picks } from "./picks.js";
import { showProblems, showResults, showTab } from "./preview.js";

const TYPING_PAUSE = 250;
const [ANY_TARGET, NEW_TARGET] = ["\tany", ""];

const tab = String(Math.random());
const asked = new URLSearchParams(location.search);
const siteName = () => byId("name").value.trim().replace(/\.ya?ml$/i, "");
const editor = new Editor(edited);
const picker = new Picks(learn);
const glass = new Glass(picker);
let page = null;
let saved = { name: siteName(), text: editor.text, version: byId("saving").dataset.version };
let starter = "";
let typing;

async function ask(action, details = {}) {
  const body = JSON.stringify({ name: siteName(), text: editor.text, page: page?.page, tab, ...details });
  try {
    const response = await fetch(action, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    return await response.json();
  } catch {
    return { error: "The console does not answer. If it was started again, copy your text and open its new address." };
  }
}

// The answer, or null if a newer question of its kind has been asked meanwhile.
const newest = {};
async function askLatest(action, details) {
  const mine = (newest[action] = {});
  const answer = await ask(action, details);
  return newest[action] === mine ? answer : null;
}

// The page

async function open(url, source = "either", key = null) {
  byId("url").value = url;
  byId("address").ariaBusy = byId("about").ariaBusy = "true";
  const opened = await askLatest("open", { url, source, key });
  if (!opened) return;
  byId("address").ariaBusy = byId("about").ariaBusy = null;
  byId("trouble").hidden = !opened.error;
  byId("trouble").textContent = opened.error ?? "";
  if (!opened.page) return;
  const untouched = !saved.version && editor.text.trim() === starter.trim();
  if (!siteName() || (untouched && siteName() === page?.name)) byId("name").value = opened.name;
  page = opened;
  byId("url").value = page.url;
  if (untouched) editor.text = starter = page.starter;
  describe(source === "styles");
  if (source !== "styles") picker.clear();
  showTab("items");
  await Promise.all([glass.show(page.frame), tryDraft()]);
}

function describe(triedStyles) {
  const origin = page.archived ? `From the archive, ${new Date(page.archived * 1000).toLocaleString()}.` : "Fetched from the site.";
  const missing = triedStyles && page.sheets ? ` ${plural(page.sheets, "style sheet")} could not be fetched.` : "";
  const shown = page.format === "html" ? "Scripts and images are left out." : `It is ${page.format.toUpperCase()}, so write its fields in the file.`;
  byId("origin").textContent = `${origin} ${shown}${missing}`;
  byId("start").hidden = true;
  byId("about").hidden = byId("stage").hidden = byId("refetch").hidden = false;
  byId("styles").hidden = !page.sheets;
  byId("pick").hidden = byId("glass").hidden = page.format !== "html";
}

byId("address").onsubmit = (event) => {
  event.preventDefault();
  open(byId("url").value);
};
byId("refetch").onclick = () => open(page.url, "web");
byId("styles").onclick = () => open(page.url, "styles");

// The picks

function picks() {
  const target = byId("target").value;
  const { examples, excluded } = picker;
  return { examples, excluded, read: byId("read").value, target: target === ANY_TARGET ? null : target };
}

function tell(parts, failed = false) {
  byId("lesson").replaceChildren(...parts);
  byId("lesson").title = byId("lesson").textContent;
  byId("lesson").classList.toggle("failed", failed);
}

async function learn() {
  const [{ examples }, { first }] = [picker, glass];
  glass.mark();
  for (const id of ["add", "follow", "clear"]) byId(id).disabled = !examples.length;
  byId("field").placeholder = first?.classList[0]?.replace(/\W+/g, "_") || "Field name";
  if (!examples.length) {
    newest.learn = null;
    picker.matches = [];
    glass.mark();
    return tell([make("b", {}, "Click a value."), " For a list, click two of a kind."]);
  }
  if (examples.length === 1 && first?.localName === "img" && byId("read").value === "text") byId("read").value = "image";
  const learned = await askLatest("learn", { picks: picks() });
  if (!learned) return;
  picker.matches = learned.matches ?? [];
  glass.mark();
  if (learned.error) return tell([learned.error], true);
  const count = learned.matches.length;
  const advice = examples.length > 1 ? "Click one to exclude it." : count > 1 ? "Click another to be sure." : "For a list, click another.";
  const where = `${learned.is_new ? "new target" : "target"} ${learned.target}`;
  const selector = make("code", {}, learned.each ? `${learned.each} › ${learned.selector}` : learned.selector);
  tell([make("b", {}, plural(count, "value")), ` for ${where}. ${advice} `, selector, ` ${learned.values.join(" · ")}`]);
}

async function add(action) {
  const { value, placeholder } = byId("field");
  const [before, field] = [editor.text, value || (placeholder === "Field name" ? "" : placeholder)];
  const added = await askLatest(action, { picks: picks(), field });
  if (!added) return;
  newest.learn = null;
  if (added.error || editor.text !== before) return tell([added.error ?? "The file was edited meanwhile; add it again."], true);
  editor.text = added.text;
  byId("pick").reset();
  picker.clear();
  showTab(action === "follow" ? "links" : "items");
  byId("glass").focus({ preventScroll: true });
  tryDraft();
}

function offerTargets(names) {
  const select = byId("target");
  const chosen = select.options.length ? select.value : ANY_TARGET;
  const options = [["Target that fits", ANY_TARGET], ...names.map((name) => [name, name]), ["New target", NEW_TARGET]];
  select.replaceChildren(...options.map(([label, value]) => new Option(label, value, false, value === chosen)));
  select.hidden = !names.length;
}

byId("pick").onsubmit = (event) => {
  event.preventDefault();
  add("field");
};
byId("follow").onclick = () => add("follow");
byId("clear").onclick = () => picker.clear();
byId("read").onchange = byId("target").onchange = learn;

// The site file

function edited() {
  byId("saved").textContent = editor.text === saved.text ? "" : "Not saved";
  clearTimeout(typing);
  typing = setTimeout(tryDraft, TYPING_PAUSE);
}

function problemOf(said) {
  const [, file, line, text] = said.match(/^(?:.*?[/\\])?([^/\\]*?)\.ya?ml:(\d+): (.*)/is) ?? [];
  return [siteName(), "draft"].includes(file) ? { line: Number(line), text: `Line ${line}: ${text}` } : { text: said };
}

async function tryDraft() {
  clearTimeout(typing);
  const tried = await askLatest("try");
  if (!tried) return null;
  const problems = (tried.error ? [tried.error] : tried.problems).map(problemOf);
  editor.markWrong(problems.map(({ line }) => line));
  if (problems.length) {
    showProblems(problems, (line) => editor.goTo(line));
  } else {
    showResults(tried, Boolean(page), open);
    offerTargets(tried.targets);
  }
  return tried;
}

async function save(run, version = siteName() === saved.name ? saved.version : "") {
  const [name, text] = [siteName(), editor.text];
  byId("saving").ariaBusy = "true";
  const answer = await ask("save", { version });
  byId("saving").ariaBusy = null;
  byId("unsaved").hidden = !answer.error;
  if (answer.error) return offerChoice(answer, name, run);
  remember({ name, text, version: answer.version });
  if (editor.text === text) byId("saved").textContent = "Saved";
  if (run) document.body.appendChild(make("form", { method: "post", action: answer.run })).requestSubmit();
}

function offerChoice({ error, disk }, name, run) {
  byId("why-unsaved").textContent = `Not saved: ${error}`;
  byId("ours").hidden = !disk;
  byId("theirs").hidden = !disk?.version;
  byId("ours").textContent = disk?.version ? "Overwrite it" : "Save it again";
  byId("ours").onclick = () => save(run, disk.version);
  byId("theirs").onclick = () => {
    remember({ name, ...disk });
    editor.text = disk.text;
    byId("unsaved").hidden = true;
  };
}

function remember(file) {
  saved = file;
  history.replaceState(null, "", `?${new URLSearchParams({ site: file.name, ...(page && { url: page.url }) })}`);
}

byId("saving").onsubmit = (event) => {
  event.preventDefault();
  if (!byId("saving").ariaBusy) save(event.submitter?.id === "run");
};
addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("saving").requestSubmit();
  }
});
addEventListener("beforeunload", (event) => {
  if (editor.text !== saved.text && editor.text !== starter) event.preventDefault();
});

// Loading the workbench asks nothing of a site: it opens a page only from the archive.
offerTargets([]);
const seed = editor.text.trim() && (await tryDraft())?.seed;
const url = asked.get("url") ?? seed;
if (url && !page && !newest.open) open(url, "archive", asked.get("key"));
