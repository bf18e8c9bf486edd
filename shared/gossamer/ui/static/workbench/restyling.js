// Styles forced on elements of the crawled page, over any of its own, until they are undone.

export class Restyling {
  #before = [];

  set(element, styles) {
    for (const [name, value] of Object.entries(styles)) {
      this.#before.push([element, name, element.style.getPropertyValue(name), element.style.getPropertyPriority(name)]);
      element.style.setProperty(name, value, "important");
    }
  }

  undo() {
    for (const [element, ...property] of this.#before.splice(0).reverse()) element.style.setProperty(...property);
  }
}
