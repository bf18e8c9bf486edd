// A JSON answer as a tree whose values can be picked. Only the lines that are unfolded are drawn.

import { byId, make } from "../dom.js";

const AT_ONCE = 50; // members of one object or array
const UNFOLDED = 150; // lines, at first
const BRACKETS = { object: ["{", "}"], array: ["[", "]"], string: ['"', '"'], literal: ["", ""] };

export class Tree {
  #picks;
  #address;
  #lines = []; // [depth, key, kind, text], each before its members; a line's place is its number
  #members = new Map();
  #shown = new Map(); // how many of an unfolded line's members are drawn
  #box = byId("tree");

  constructor(picks) {
    this.#picks = picks;
    this.#box.addEventListener("click", (event) => this.#act(event.target.closest("[role=treeitem]"), event.altKey));
    this.#box.addEventListener("keydown", (event) => this.#press(event));
  }

  async show(address) {
    this.#address = address;
    this.#box.replaceChildren();
    const lines = await (await fetch(address)).json();
    if (this.#address !== address) return;
    [this.#lines, this.#members, this.#shown] = [lines, new Map(), new Map()];
    const holders = [];
    lines.forEach(([depth], number) => {
      holders[depth] = number;
      if (!depth) return;
      if (!this.#members.has(holders[depth - 1])) this.#members.set(holders[depth - 1], []);
      this.#members.get(holders[depth - 1]).push(number);
    });
    // The first lines are unfolded, and whatever is at the top, so that a long list hides nothing after it.
    for (const number of this.#members.keys()) {
      if (number < UNFOLDED || (lines[number][0] === 1 && lines[0][2] === "object" && this.#shown.size < UNFOLDED)) {
        this.#shown.set(number, AT_ONCE);
      }
    }
    this.#draw("line-0");
  }

  focus() {
    this.#box.focus({ preventScroll: true });
  }

  mark() {
    const marks = this.#picks.marks;
    for (const row of this.#box.querySelectorAll("[aria-selected]")) {
      const mark = marks.get(Number(row.dataset.number));
      row.ariaSelected = String(mark === "example");
      if (mark) row.dataset.mark = mark;
      else delete row.dataset.mark;
    }
  }

  #draw(current) {
    const rows = document.createDocumentFragment();
    const draw = (number) => {
      const [depth, key, kind, text] = this.#lines[number];
      const [members, shown] = [this.#members.get(number), this.#shown.get(number) ?? 0];
      const state = members ? { ariaExpanded: String(shown > 0) } : { ariaSelected: "false" };
      const name = make("bdi", { className: "key clipped" }, String(key));
      const value = make("bdi", { className: `${kind} clipped` }, BRACKETS[kind][0], kind === "object" && shown ? "…" : text, BRACKETS[kind][1]);
      rows.append(this.#row(`line-${number}`, number, depth, state, ...(depth ? [name] : []), value));
      members?.slice(0, shown).forEach(draw);
      if (shown && members.length > shown) {
        const more = `Show more (${(members.length - shown).toLocaleString("en")} left)`;
        rows.append(this.#row(`more-${number}`, number, depth + 1, { className: "more" }, more));
      }
    };
    draw(0);
    this.#box.replaceChildren(rows);
    this.#point(byId(current));
    this.mark();
  }

  #row(id, number, depth, properties, ...children) {
    const row = make("div", { id, role: "treeitem", ariaLevel: depth + 1, ...properties }, ...children);
    row.dataset.number = number;
    row.style.setProperty("--depth", depth);
    return row;
  }

  #point(row) {
    if (!row) return;
    this.#box.querySelector(".current")?.classList.remove("current");
    row.classList.add("current");
    this.#box.setAttribute("aria-activedescendant", row.id);
  }

  #act(row, exclude) {
    if (!row) return;
    const number = Number(row.dataset.number);
    const shown = this.#shown.get(number) ?? 0;
    if (row.matches(".more")) {
      this.#shown.set(number, 2 * shown);
      this.#draw(`line-${this.#members.get(number)[shown]}`);
    } else if (row.ariaExpanded) {
      this.#shown.set(number, shown ? 0 : AT_ONCE);
      this.#draw(row.id);
    } else {
      this.#point(row);
      this.#picks.toggle(number, exclude);
    }
  }

  #press(event) {
    const rows = [...this.#box.children];
    const at = rows.findIndex((row) => row.matches(".current"));
    if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    const row = rows[at];
    const step = (steps) => () => this.#point(rows[Math.max(0, Math.min(rows.length - 1, at + steps))]);
    const act = (exclude) => () => this.#act(row, exclude);
    const toHolder = () => this.#point(rows.findLast((other, n) => n < at && Number(other.ariaLevel) < Number(row.ariaLevel)));
    const action = {
      ArrowDown: step(1),
      ArrowUp: step(-1),
      PageDown: step(10),
      PageUp: step(-10),
      Home: step(-rows.length),
      End: step(rows.length),
      ArrowRight: row.ariaExpanded === "false" ? act(false) : step(1),
      ArrowLeft: row.ariaExpanded === "true" ? act(false) : toHolder,
      Enter: act(false),
      " ": act(false),
      Delete: act(true),
      Backspace: act(true),
      Escape: () => this.#picks.clear(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
    this.#box.querySelector(".current").scrollIntoView({ block: "nearest" });
  }
}
