// Questions to the console about the draft. Every decision is the server's.

import { draft, editor, siteName } from "./draft.js";

const tab = String(Math.random());
const newest = {};

export async function ask(action, details = {}) {
  const body = JSON.stringify({ name: siteName(), text: editor.text, page: draft.page?.page, seen: draft.seen, tab, ...details });
  try {
    const response = await fetch(action, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    return await response.json();
  } catch {
    return { error: "The console does not answer. If it was started again, copy your text and open its new address." };
  }
}

// The answer, or null if a newer question has been asked for the same part of the page, which is busy meanwhile.
export async function askFor(part, action, details) {
  const mine = (newest[part.id] = {});
  part.ariaBusy = "true";
  const answer = await ask(action, details);
  if (newest[part.id] !== mine) return null;
  part.ariaBusy = null;
  return answer;
}

export function ignoreAnswerFor(part) {
  newest[part.id] = part.ariaBusy = null;
}
