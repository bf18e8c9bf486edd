// Makes a part of the page equal to a fresh copy by changing only what differs. What stays keeps its
// focus, its scroll position, its selection and what has been typed into it.

const USERS_OWN = new Set(["open", "aria-busy"]);

export function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (USERS_OWN.has(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  morphChildren(node, fresh);
}

function morphChildren(parent, fresh) {
  const kept = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...parent.children]) if (child.id && !kept.has(child.id)) child.remove();
  const waiting = [...parent.childNodes];
  for (const child of [...fresh.childNodes]) {
    const place = placeOf(child, waiting);
    for (const passed of waiting.splice(0, place)) passed.remove();
    if (place < 0) parent.insertBefore(child, waiting[0] ?? null);
    else morph(waiting.shift(), child);
  }
  for (const left of waiting) left.remove();
}

// Nodes are paired by id, or else in order. An element that has an id is not passed over for one without.
function placeOf(child, waiting) {
  const isSame = (node) => node.nodeName === child.nodeName && node.id === child.id && node.src === child.src;
  if (child.nodeType !== Node.ELEMENT_NODE) return waiting.length && isSame(waiting[0]) ? 0 : -1;
  const place = waiting.findIndex((node) => isSame(node) || (node.id && !child.id));
  return place >= 0 && isSame(waiting[place]) ? place : -1;
}
