// The crawled page, under a pane of glass that takes the pointer and the keys. The frame runs no script.

import { byId, plural } from "../dom.js";
import { Overlays } from "./overlays.js";
import { NUMBERED, seenAt, styleOf, valueAfter } from "./pointing.js";
import { scrollThrough } from "./scrolling.js";
import { Sections } from "./sections.js";

const DESKTOP_WIDTH = 1120;
const SMALLEST = 0.6;
const KEYS = "↑ ↓ move · ← → wider, narrower · Enter picks · Delete excludes · H hides";
const numberOf = (element) => Number(element.getAttribute("data-gossamer"));

export class Glass {
  #picks;
  #page = null;
  #overlays;
  #sections;
  #elements = new Map();
  #cursor = null;
  #scale = 1;

  constructor(picks) {
    this.#picks = picks;
    const glass = byId("glass");
    new ResizeObserver(([{ contentRect, target }]) => {
      this.#scale = Math.max(SMALLEST, Math.min(1, contentRect.width / DESKTOP_WIDTH));
      target.style.setProperty("--scale", this.#scale);
    }).observe(byId("stage"));
    glass.addEventListener("mousemove", (event) => this.#point(this.#under(event)));
    glass.addEventListener("mouseleave", () => this.#point(null));
    glass.addEventListener("click", (event) => {
      if (event.shiftKey) this.#hide(this.#under(event));
      else this.#pick(this.#under(event), event.altKey);
    });
    glass.addEventListener("keydown", (event) => this.#press(event));
    glass.addEventListener("focus", () => {
      if (!this.#cursor) byId("cursor").textContent = KEYS;
    });
    glass.addEventListener("blur", () => this.#point(this.#cursor));
    scrollThrough(glass, (event) => this.#under(event) ?? this.#page?.body);
    byId("hide-overlays").onchange = byId("show-closed").onchange = () => this.#uncover();
  }

  // The frame is replaced, since changing its address would add to the browser's history.
  async show(address) {
    const frame = Object.assign(byId("frame").cloneNode(), { src: address });
    byId("frame").replaceWith(frame);
    this.#page = this.#cursor = null;
    byId("stage").ariaBusy = "true";
    await new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
    const page = (this.#page = frame.contentDocument);
    this.#elements = new Map([...page.querySelectorAll(NUMBERED)].map((element) => [numberOf(element), element]));
    [this.#overlays, this.#sections] = [new Overlays(page), new Sections(page)];
    byId("glass").dir = styleOf(page.body).direction;
    this.#uncover();
    this.mark();
    byId("stage").ariaBusy = null;
  }

  focus() {
    byId("glass").focus({ preventScroll: true });
  }

  mark() {
    if (!this.#page) return;
    for (const element of this.#page.querySelectorAll("[data-gossamer-mark]")) element.removeAttribute("data-gossamer-mark");
    for (const [number, mark] of this.#picks.marks) this.#elements.get(number)?.setAttribute("data-gossamer-mark", mark);
  }

  #uncover() {
    if (!this.#page) return;
    this.#sections.showAll(false);
    this.#overlays.hide(byId("hide-overlays").checked);
    this.#sections.showAll(byId("show-closed").checked);
    byId("overlays").hidden = !this.#overlays.count;
    byId("overlay-count").textContent = plural(this.#overlays.count, "overlay");
  }

  #under(event) {
    const { left, top } = byId("frame").getBoundingClientRect();
    return this.#page && seenAt(this.#page, (event.clientX - left) / this.#scale, (event.clientY - top) / this.#scale);
  }

  // A closed tab or section is opened by the first click, and picked by the next.
  #pick(element, exclude) {
    if (!element) return;
    const marked = element.closest("[data-gossamer-mark]");
    const open = !marked && !exclude && this.#sections.openerAt(element);
    if (open) open();
    else this.#picks.toggle(numberOf(marked ?? element), exclude);
    this.#point(element);
  }

  #hide(element) {
    if (!element) return;
    this.#overlays.add(element);
    byId("hide-overlays").checked = true;
    this.#uncover();
  }

  #point(element) {
    this.#cursor?.removeAttribute("data-gossamer-cursor");
    this.#cursor = element;
    element?.setAttribute("data-gossamer-cursor", "");
    const opens = element && this.#sections.openerAt(element);
    const name = opens ? "Opens" : element && [element.localName, ...element.classList].slice(0, 3).join(".");
    byId("glass").classList.toggle("opens", Boolean(opens));
    byId("cursor").textContent = element ? `${name}  \u2068${element.textContent.trim().slice(0, 80)}\u2069` : "";
  }

  #press(event) {
    if (!this.#page || event.ctrlKey || event.metaKey || event.altKey) return;
    const cursor = this.#cursor;
    const move = (element) => {
      this.#point(element ?? cursor);
      this.#cursor?.scrollIntoView({ block: "nearest" });
    };
    const step = (steps) => () => move(valueAfter(this.#page, cursor, steps));
    const pick = (exclude) => () => this.#pick(cursor, exclude);
    const action = {
      ArrowDown: step(1),
      ArrowUp: step(-1),
      PageDown: step(10),
      PageUp: step(-10),
      ArrowLeft: () => move(cursor?.parentElement?.closest(`body ${NUMBERED}`)),
      ArrowRight: () => move(cursor?.querySelector(NUMBERED)),
      Enter: pick(false),
      " ": pick(false),
      Delete: pick(true),
      Backspace: pick(true),
      Escape: () => this.#picks.clear(),
      h: () => this.#hide(cursor),
    }[event.key === "H" ? "h" : event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
