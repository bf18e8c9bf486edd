// Passes a wheel's turn or a finger's drag through the glass to the page beneath.

const LINE = 20; // pixels

// The innermost box that can move does, and at the page's end the console itself.
function scroll(element, left, top) {
  const boxes = [];
  for (let box = element; box; box = box.parentElement) boxes.push(box);
  for (const box of [...boxes, document.documentElement]) {
    const before = [box.scrollLeft, box.scrollTop];
    box.scrollBy({ left, top, behavior: "instant" });
    const moved = Math.abs(left) > Math.abs(top) ? box.scrollLeft - before[0] : box.scrollTop - before[1];
    if (moved) return;
  }
}

export function scrollThrough(glass, elementUnder) {
  const turn = (event) => {
    if (event.ctrlKey) return; // it zooms
    event.preventDefault();
    const unit = event.deltaMode ? LINE : 1;
    scroll(elementUnder(event), event.deltaX * unit, event.deltaY * unit);
  };
  glass.addEventListener("wheel", turn, { passive: false });
  let last;
  glass.addEventListener("pointerdown", (event) => (last = event));
  glass.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch" || !last) return;
    scroll(elementUnder(event), last.clientX - event.clientX, last.clientY - event.clientY);
    last = event;
  });
}
