// Opens the crawled page's tabs, accordions and closed sections, as its scripts would have.

import { isShown, styleOf } from "./pointing.js";
import { Restyling } from "./restyling.js";

const CONTROLS = "summary, button, a, label, [role=tab], [role=button], [aria-expanded], [aria-controls], [data-tab], [data-toggle]";
const TOGGLES = "button, [role=button], [aria-expanded=false]";
const NAMES_A_PANEL = /^(aria-controls|data-gossamer-fragment|data-.*(target|tab|panel|href))$/;
const NEVER_SHOWN = "style, title, option, optgroup, datalist, svg *";

const isClosed = (element) => element?.textContent.trim() && !element.matches(NEVER_SHOWN) && !isShown(element);

// The closed part that a control names, or is named by, or else stands just before.
function panelOf(control) {
  const page = control.ownerDocument;
  const ids = [...control.attributes].filter(({ name }) => NAMES_A_PANEL.test(name)).flatMap(({ value }) => value.split(" "));
  const panels = ids.map((id) => page.getElementById(id.replace(/^#/, ""))).filter(Boolean);
  if (control.id) panels.push(...page.querySelectorAll(`[aria-labelledby="${CSS.escape(control.id)}"]`));
  if (!panels.length && control.matches(TOGGLES)) {
    panels.push(control.nextElementSibling ?? control.parentElement.nextElementSibling);
  }
  return panels.find(isClosed);
}

function reveal(element, restyling) {
  const { display, position } = styleOf(element);
  restyling.set(element, { transition: "none", visibility: "visible", opacity: "1", height: "auto", "max-height": "none" });
  restyling.set(element, { "content-visibility": "visible", transform: "none" });
  if (display === "none") restyling.set(element, { display: element.hidden ? "block" : "revert" });
  // Put in line, it covers nothing.
  if (["absolute", "fixed"].includes(position)) restyling.set(element, { position: "static", width: "auto" });
}

export class Sections {
  #page;
  #all = new Restyling();
  #unfolded = [];

  constructor(page) {
    this.#page = page;
  }

  // What a click on the element would open, as a function that opens it.
  openerAt(element) {
    for (let control = element?.closest(CONTROLS); control; control = control.parentElement?.closest(CONTROLS)) {
      const { parentElement: parent, control: box } = control;
      if (control.matches("details:not([open]) > summary")) return () => (parent.open = true);
      // Tabs made of styles alone are labels of boxes that cannot be seen.
      if (box?.matches("[type=radio], [type=checkbox]") && !box.checked && !isShown(box)) return () => (box.checked = true);
      const panel = panelOf(control);
      if (panel) return () => reveal(panel, new Restyling());
    }
    return null;
  }

  showAll(shown) {
    this.#all.undo();
    for (const details of this.#unfolded) details.open = false;
    this.#unfolded = shown ? [...this.#page.querySelectorAll("details:not([open])")] : [];
    for (const details of this.#unfolded) details.open = true;
    // Level by level, since reading styles after each change would lay the page out each time.
    let level = shown ? [...this.#page.body.children] : [];
    for (; level.length; level = level.flatMap((element) => [...element.children])) {
      const closed = level.filter((element) => isClosed(element) && !element.style.getPropertyPriority("display"));
      for (const element of closed) reveal(element, this.#all);
    }
  }
}
