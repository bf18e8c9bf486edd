// Which element of the crawled page a pointer or an arrow key means.

export const NUMBERED = "[data-gossamer]";
const PICTURES = "img, svg, video, canvas, input, select";
const TRANSPARENT = /^rgba\(.*, 0\)$/;

export const styleOf = (element) => element.ownerDocument.defaultView.getComputedStyle(element);
const ownText = (element) => [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
const isEmpty = (element) => !element.textContent.trim() && !element.matches(PICTURES) && !element.querySelector(PICTURES);

// Text for screen readers is one pixel wide, and a folded section has no height.
export function isShown(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  return (width > 1 && height > 1) || styleOf(element).overflow === "visible";
}

function isOpaque(element) {
  const { backgroundColor, opacity } = styleOf(element);
  const hasAlpha = backgroundColor.startsWith("rgba") || backgroundColor.includes("/");
  return !hasAlpha && opacity === "1";
}

// What a person sees at a point. The browser would give the topmost element, which is often
// one that cannot be seen: a link stretched over its card, or the backdrop of a dialog.
export function seenAt(page, x, y) {
  const stack = page.elementsFromPoint(x, y).filter((element) => element.matches(`body ${NUMBERED}`) && isShown(element));
  const covers = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  const hasTextHere = (element) =>
    ownText(element).some((text) => {
      const range = page.createRange();
      range.selectNode(text);
      return [...range.getClientRects()].some(covers);
    });
  const seen = [];
  for (const element of stack) {
    if (hasTextHere(element) && !TRANSPARENT.test(styleOf(element).color)) return element;
    if (![...element.getClientRects()].some(covers)) continue; // only its ::before or ::after is here
    seen.push(element.closest("svg") ?? element);
    if (isOpaque(element)) break;
  }
  const area = (element) => {
    const { width, height } = element.getBoundingClientRect();
    return width * height;
  };
  // An empty element is an icon if it is the smallest here, and otherwise a cover.
  return seen.sort((a, b) => area(a) - area(b) || isEmpty(a) - isEmpty(b))[0] ?? null;
}

function isValue(element) {
  const isIconLink = element.localName === "a" && !element.textContent.trim() && !element.querySelector("img");
  return (element.localName === "img" || isIconLink || ownText(element).length > 0) && isShown(element);
}

// The value so many steps after `from`, or before it, or the last that there is on the way.
export function valueAfter(page, from, steps) {
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_ELEMENT);
  walker.currentNode = from ?? page.body;
  let [found, left] = [from, Math.abs(steps)];
  while (left && (steps > 0 ? walker.nextNode() : walker.previousNode())) {
    if (walker.currentNode !== page.body && isValue(walker.currentNode)) [found, left] = [walker.currentNode, left - 1];
  }
  return found;
}
