// A textarea over a coloured, numbered copy of its text. Tab leaves it, so the keyboard is never trapped.

import { byId, make } from "../dom.js";

const LINE = /^(\s*(?:- )?)([\p{L}\p{N}_.-]+(?=:(?:\s|$)))?(.*?)((?:^|(?<=\s))#[^"']*|(?<=^\s*)#.*)?$/su;
const LONGEST_COLOURED = 500;

export class Editor {
  #area = byId("text");
  #painted = byId("painted");
  #wrong = new Set();

  constructor(onChange) {
    this.#area.addEventListener("input", () => {
      this.#paint();
      onChange();
    });
    this.#area.addEventListener("scroll", () => this.#follow());
    this.#area.addEventListener("keydown", (event) => this.#indent(event));
    this.#paint();
  }

  get text() {
    return this.#area.value;
  }

  // Only the part that differs is typed in, so that undo takes it back and the view goes to it.
  set text(text) {
    const [area, old, focused] = [this.#area, this.text, document.activeElement];
    let [start, end] = [0, 0];
    while (start < old.length && old[start] === text[start]) start++;
    while (end < Math.min(old.length, text.length) - start && old.at(-1 - end) === text.at(-1 - end)) end++;
    const [left, top] = [scrollX, scrollY]; // on a narrow screen, typing would scroll the console to the editor
    area.focus();
    area.setSelectionRange(start, old.length - end);
    document.execCommand("insertText", false, text.slice(start, text.length - end));
    if (this.text !== text) {
      area.value = text;
      area.dispatchEvent(new Event("input"));
    }
    area.scrollLeft = 0;
    focused.focus();
    scrollTo(left, top);
  }

  markWrong(lines) {
    this.#wrong = new Set(lines);
    this.#paint();
  }

  goTo(line) {
    const at = this.text.split("\n", line).join("\n").length;
    this.#area.setSelectionRange(at, at);
    this.#area.focus();
    this.#area.scrollTop = this.#painted.children[line - 1]?.offsetTop - this.#area.clientHeight / 2;
  }

  #indent(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const line = this.text.slice(0, this.#area.selectionStart).split("\n").at(-1);
    event.preventDefault();
    document.execCommand("insertText", false, `\n${line.match(/^ */)[0]}${line.endsWith(":") ? "  " : ""}`);
  }

  #paint() {
    const lines = document.createDocumentFragment();
    this.text.split("\n").forEach((line, index) => {
      const [, indent, key = "", rest = "", comment = ""] =
        line.length > LONGEST_COLOURED ? [line, line] : line.match(LINE);
      const parts = [indent, make("span", { className: "key" }, key), rest, make("span", { className: "comment" }, comment)];
      lines.append(make("div", { className: this.#wrong.has(index + 1) ? "wrong" : "" }, ...parts));
    });
    this.#painted.replaceChildren(lines);
    this.#follow();
  }

  #follow() {
    this.#painted.scrollTo(this.#area.scrollLeft, this.#area.scrollTop);
  }
}
