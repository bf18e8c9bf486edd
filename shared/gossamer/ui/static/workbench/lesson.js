// What the picks would give, and the buttons that write it into the site file.

import { byId, make, plural } from "../dom.js";
import { askFor, ignoreAnswerFor } from "./asking.js";
import { announce, draft, editor, on } from "./draft.js";
import { Glass } from "./glass.js";
import { Picks } from "./picks.js";
import { Tree } from "./tree.js";

const [ANY_TARGET, NEW_TARGET] = ["\tany", ""];
const TYPING_PAUSE = 250;
const KINDS = { product: "a product", article: "an article" };

export const picks = new Picks(picksChanged);
const [glass, tree] = [new Glass(picks), new Tree(picks)];
export const view = () => (draft.page?.outline ? tree : glass);

let read = null; // the type that the user chose for this value; otherwise the server chooses
let first;
let typing;

function picked() {
  const [{ examples, excluded }, target] = [picks, byId("target").value];
  return { examples, excluded, read, name: byId("field").value.trim(), target: target === ANY_TARGET ? null : target };
}

function tell(parts, failed = false) {
  byId("lesson").replaceChildren(...parts);
  byId("lesson").title = byId("lesson").textContent;
  byId("lesson").classList.toggle("failed", failed);
}

function picksChanged() {
  const isAnotherValue = first !== undefined && first !== picks.examples[0];
  if (isAnotherValue || !picks.examples.length) read = null;
  if (!picks.examples.length) byId("pick").reset();
  first = picks.examples[0];
  byId("notes").textContent = "";
  learn();
}

async function learn() {
  clearTimeout(typing);
  const clicks = picks.examples.length;
  for (const id of ["add", "follow", "rows", "clear"]) byId(id).disabled = !clicks;
  byId("next").disabled = clicks !== 1;
  view().mark();
  if (!clicks) {
    ignoreAnswerFor(byId("lesson"));
    suggest({});
    return tell([make("b", {}, "Click a value."), " For a list, click two of a kind."]);
  }
  const learned = await askFor(byId("lesson"), "learn", { picks: picked() });
  if (!learned) return;
  suggest(learned);
  if (learned.error) return tell([learned.error], true);
  const count = learned.matches.length;
  const advice = clicks > 1 ? "Click one to exclude it." : count > 1 ? "Click another to be sure." : "For a list, click another.";
  const name = picked().name || learned.name;
  const again = learned.replaces ? [" They replace ", make("bdi", {}, name), ", unless you give another name."] : [];
  const where = `${learned.is_new ? "new target" : "target"} ${learned.target}`;
  const selector = make("code", {}, learned.each ? `${learned.each} › ${learned.selector}` : learned.selector);
  const values = learned.values.flatMap((value, index) => [index ? " · " : " ", make("bdi", {}, value)]);
  tell([make("b", {}, plural(count, "value")), ` for ${where}.`, ...again, ` ${advice} `, selector, ...values]);
}

function suggest(learned) {
  picks.matches = learned.matches ?? [];
  view().mark();
  byId("field").placeholder = learned.name ?? "Field name";
  byId("read").value = read ?? learned.read ?? "text";
  byId("add").textContent = learned.replaces ? "Replace field" : "Add field";
}

// Whether the site file was changed.
export async function edit(action, chosen = picked()) {
  if (byId("pick").ariaBusy) return false;
  const before = editor.text;
  const edited = await askFor(byId("pick"), action, { picks: chosen });
  if (edited.error || editor.text !== before) {
    clearTimeout(typing);
    ignoreAnswerFor(byId("lesson"));
    tell([edited.error ?? "The file was edited meanwhile; try again."], true);
    return false;
  }
  editor.text = edited.text;
  picks.clear();
  byId("notes").textContent = edited.notes.join(" ");
  if (edited.question || action === "next") pose(edited.question);
  if (document.activeElement !== byId("render")) view().focus();
  announce("written", action);
  return true;
}

function pose(question) {
  const button = (label, title, onclick) =>
    make("button", { type: "button", className: "small", title, onclick }, make("bdi", { className: "clipped" }, label));
  byId("question").hidden = !question;
  if (!question) return view().focus();
  byId("question").replaceChildren(
    make("span", { className: "wide" }, question.text),
    ...question.choices.map(({ number, label, url }) => button(label, url, () => edit("next", { examples: [number] }))),
    button("There is none", "", () => pose(null)),
  );
}

function offerTargets(names) {
  const select = byId("target");
  const chosen = select.options.length ? select.value : ANY_TARGET;
  const options = [["Target that fits", ANY_TARGET], ...names.map((name) => [name, name]), ["New target", NEW_TARGET]];
  select.replaceChildren(...options.map(([label, value]) => new Option(label, value, false, value === chosen)));
  select.hidden = !names.length;
}

function offerKind(kind) {
  byId("offer").hidden = !kind;
  byId("why-offered").textContent = kind ? `This page is ${KINDS[kind]}, whose usual fields need no picking.` : "";
  byId("kind").textContent = kind ? `Read it as ${KINDS[kind]}` : "";
}

export function pickAgain(field) {
  byId("field").value = field;
  view().focus();
  byId("pick").scrollIntoView({ block: "nearest" });
  if (picks.examples.length) learn();
  else tell([make("b", {}, "Click the right value"), " for ", make("bdi", {}, field), "."]);
}

offerTargets([]);
on("tried", (tried) => {
  offerTargets(tried.targets);
  offerKind(tried.kind);
});
on("opened", () => {
  byId("question").hidden = true; // its choices were the last page's
  offerKind(null);
});
byId("pick").onsubmit = (event) => {
  event.preventDefault();
  edit("field");
};
for (const action of ["follow", "rows", "next"]) byId(action).onclick = () => edit(action);
byId("kind").onclick = () => edit("kind", { examples: [] });
byId("clear").onclick = () => {
  picks.clear();
  view().focus();
};
byId("target").onchange = learn;
byId("read").onchange = ({ target }) => {
  read = target.value;
  learn();
};
byId("field").oninput = () => {
  clearTimeout(typing);
  if (picks.examples.length) typing = setTimeout(learn, TYPING_PAUSE);
};
