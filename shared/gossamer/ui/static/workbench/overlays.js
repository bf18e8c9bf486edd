// Clears away what lies over the crawled page. Its own buttons cannot, since it runs no script.

import { styleOf } from "./pointing.js";
import { Restyling } from "./restyling.js";

const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const MENUS = "header, nav, aside, [role=banner], [role=navigation]";
const ASKS_CONSENT = /consent|gdpr|cookie.?(banner|bar|wall|notice|dialog|law|popup|modal|bot)/i;
const FLOATING = ["fixed", "sticky", "absolute"];
const NEARLY_ALL = 0.9;

// A dialog, a banner or a backdrop. Menus are fixed in place too, and so is the whole of some apps.
function isOverlay(element) {
  const page = element.ownerDocument;
  const { position } = styleOf(element);
  const asksConsent = FLOATING.includes(position) && ASKS_CONSENT.test(`${element.id} ${element.classList}`);
  const isDialog = asksConsent || element.matches(DIALOGS);
  if (!isDialog && position !== "fixed") return false;
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const isThePage = element.innerText?.length > NEARLY_ALL * page.body.innerText.length;
  if (isThePage || element.matches("main, :has(main)")) return false;
  const isMenu = element.matches(MENUS) || element.querySelector("nav");
  return isDialog || !isMenu;
}

export class Overlays {
  #found = [];
  #hiding = new Restyling();

  constructor(page) {
    // A dialog's script blurs the page and stops it from scrolling, and a page may stay blank until its scripts have run.
    const always = new Restyling();
    for (const root of [page.documentElement, page.body]) {
      always.set(root, { overflow: "visible", visibility: "visible", opacity: "1" });
      if (styleOf(root).position === "fixed") always.set(root, { position: "static" });
      if (styleOf(root).display === "none") always.set(root, { display: "block" });
    }
    for (const element of page.body.querySelectorAll("*")) {
      if (styleOf(element).filter.includes("blur")) always.set(element, { filter: "none" });
      if (!this.#found.at(-1)?.contains(element) && isOverlay(element)) this.#found.push(element);
    }
  }

  get count() {
    return this.#found.length;
  }

  // For one that was not found: it is the whole floating layer that is meant, if the element is in one.
  add(element) {
    let layer = element;
    while (layer && !FLOATING.includes(styleOf(layer).position)) layer = layer.parentElement;
    this.#found.push(layer ?? element);
  }

  hide(hidden) {
    this.#hiding.undo();
    if (hidden) for (const element of this.#found) this.#hiding.set(element, { display: "none" });
  }
}
