// What has been clicked, on a page or in a tree of JSON.

export class Picks {
  examples = [];
  excluded = [];
  matches = []; // what the server's rule finds

  constructor(onChange) {
    this.onChange = onChange;
  }

  // The first two clicks are examples. After that, a click on a match excludes it. Another takes a click back.
  toggle(value, exclude) {
    const wasPicked = this.examples.includes(value) || this.excluded.includes(value);
    const excludes = exclude || (this.matches.includes(value) && this.examples.length > 1);
    this.examples = this.examples.filter((other) => other !== value);
    this.excluded = this.excluded.filter((other) => other !== value);
    if (!wasPicked) (excludes ? this.excluded : this.examples).push(value);
    this.onChange();
  }

  clear() {
    [this.examples, this.excluded, this.matches] = [[], [], []];
    this.onChange();
  }

  get marks() {
    const marked = (values, mark) => values.map((value) => [value, mark]);
    return new Map([...marked(this.matches, "match"), ...marked(this.examples, "example"), ...marked(this.excluded, "excluded")]);
  }
}
