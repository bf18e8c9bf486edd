// The crawled page, under a pane of glass that takes the pointer and the keys. The frame runs no script.

import { byId } from "./dom.js";

const NUMBERED = "[data-gossamer]";
const DESKTOP_WIDTH = 1120;
const SMALLEST = 0.6;
const numberOf = (element) => Number(element.getAttribute("data-gossamer"));

export class Picker {
  examples = [];
  excluded = [];
  #matches = [];
  #elements = new Map();
  #cursor = null;
  #scale = 1;
  #frame = byId("frame");
  #glass = byId("glass");

  constructor(onChange) {
    this.onChange = onChange;
    const glass = this.#glass;
    new ResizeObserver(([{ contentRect, target }]) => {
      this.#scale = Math.max(SMALLEST, Math.min(1, contentRect.width / DESKTOP_WIDTH));
      target.style.setProperty("--scale", this.#scale);
    }).observe(byId("stage"));
    glass.addEventListener("mousemove", (event) => this.#point(this.#under(event)));
    glass.addEventListener("mouseleave", () => this.#point(null));
    glass.addEventListener("click", (event) => this.#pick(this.#under(event), event.altKey));
    glass.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
    glass.addEventListener("keydown", (event) => this.#press(event));
    glass.addEventListener("focus", () => {
      if (!this.#cursor) byId("cursor").textContent = "↑ ↓ move · ← → wider, narrower · Enter picks · Delete excludes";
    });
    glass.addEventListener("blur", () => this.#point(this.#cursor));
  }

  // The frame is replaced, since changing its address would add to the browser's history.
  async show(address) {
    const frame = Object.assign(this.#frame.cloneNode(), { src: address });
    this.#frame.replaceWith(frame);
    this.#frame = frame;
    await new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
    this.#elements = new Map([...this.#page.querySelectorAll(NUMBERED)].map((e) => [numberOf(e), e]));
    this.#cursor = null;
    this.highlight(this.#matches);
  }

  get first() {
    return this.#elements.get(this.examples[0]);
  }

  clear() {
    this.examples = [];
    this.excluded = [];
    this.highlight([]);
    this.onChange();
  }

  highlight(matches) {
    this.#matches = matches;
    for (const element of this.#page.querySelectorAll("[data-gossamer-mark]")) element.removeAttribute("data-gossamer-mark");
    for (const [mark, numbers] of Object.entries({ match: matches, example: this.examples, excluded: this.excluded })) {
      for (const number of numbers) this.#elements.get(number)?.setAttribute("data-gossamer-mark", mark);
    }
  }

  get #page() {
    return this.#frame.contentDocument;
  }

  #under(event) {
    const element = this.#page.elementFromPoint(event.offsetX / this.#scale, event.offsetY / this.#scale)?.closest(NUMBERED);
    return element?.matches("html, body") ? null : element;
  }

  // The first two clicks are examples. After that, a click on a highlighted value excludes it.
  #pick(element, exclude) {
    if (!element) return;
    const marked = element.closest("[data-gossamer-mark]");
    const mark = marked?.getAttribute("data-gossamer-mark");
    const number = numberOf(marked ?? element);
    const wasPicked = this.examples.includes(number) || this.excluded.includes(number);
    this.examples = this.examples.filter((other) => other !== number);
    this.excluded = this.excluded.filter((other) => other !== number);
    if (!wasPicked) (exclude || (mark && this.examples.length > 1) ? this.excluded : this.examples).push(number);
    this.highlight(this.#matches);
    this.onChange();
  }

  #point(element) {
    this.#cursor?.removeAttribute("data-gossamer-cursor");
    this.#cursor = element;
    element?.setAttribute("data-gossamer-cursor", "");
    const name = element && [element.localName, ...element.classList].slice(0, 3).join(".");
    byId("cursor").textContent = element ? `${name}  ${element.textContent.trim().slice(0, 80)}` : "";
  }

  #scroll(event) {
    event.preventDefault();
    const unit = event.deltaMode ? 20 : 1;
    for (let box = this.#under(event); box; box = box.parentElement) {
      const before = box.scrollTop + box.scrollLeft;
      box.scrollBy({ left: event.deltaX * unit, top: event.deltaY * unit, behavior: "instant" });
      if (box.scrollTop + box.scrollLeft !== before) return;
    }
    this.#frame.contentWindow.scrollBy(event.deltaX * unit, event.deltaY * unit);
  }

  #press(event) {
    const cursor = this.#cursor;
    const moves = {
      ArrowDown: () => this.#value(1),
      ArrowUp: () => this.#value(-1),
      PageDown: () => this.#value(10),
      PageUp: () => this.#value(-10),
      ArrowLeft: () => cursor?.parentElement?.closest(`body ${NUMBERED}`),
      ArrowRight: () => cursor?.querySelector(NUMBERED),
    };
    if (event.key in moves) {
      this.#point(moves[event.key]() ?? cursor);
      this.#cursor?.scrollIntoView({ block: "nearest" });
    } else if (["Enter", " ", "Delete", "Backspace"].includes(event.key)) {
      this.#pick(cursor, ["Delete", "Backspace"].includes(event.key));
    } else if (event.key === "Escape") {
      this.clear();
    } else {
      return;
    }
    event.preventDefault();
  }

  // The element so many steps from the cursor, among those that show text or an image of their own.
  #value(steps) {
    const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    const values = [...this.#elements.values()].filter(
      (e) => e === this.#cursor || ((e.localName === "img" || hasText(e)) && e.getClientRects().length),
    );
    return values[Math.max(0, Math.min(values.length - 1, values.indexOf(this.#cursor) + steps))];
  }
}
