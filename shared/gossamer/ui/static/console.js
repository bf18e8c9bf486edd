// Keeps the parts of a page that are marked `data-live` up to date.

const regions = (page) => [...page.querySelectorAll("[data-live]")];
const served = new Map(regions(document).map((region) => [region.id, region.outerHTML]));

function isInUse(region) {
  const selection = getSelection();
  const typing = region.contains(document.activeElement) && document.activeElement.matches("input");
  const selecting = !selection.isCollapsed && region.contains(selection.anchorNode);
  return typing || selecting || region.matches(":active") || region.querySelector("[aria-busy=true]");
}

function replace(region, fresh) {
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  for (const details of region.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${details.id}`)?.toggleAttribute("open", details.open);
  }
  region.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const fresh of regions(page)) {
    const region = document.getElementById(fresh.id);
    if (region && served.get(fresh.id) !== fresh.outerHTML && !isInUse(region)) {
      served.set(fresh.id, fresh.outerHTML);
      replace(region, fresh);
    }
  }
}

async function keepFresh() {
  const offline = document.getElementById("offline");
  for (;;) {
    const seconds = Number(regions(document)[0].dataset.live);
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    if (!document.hidden) offline.hidden = await refresh().then(() => true, () => false);
  }
}

if (served.size) keepFresh();

addEventListener("submit", ({ target }) => {
  if (target.method === "post") target.ariaBusy = "true";
});
addEventListener("change", ({ target }) => {
  if (target.matches("[role=search] :is(select, [type=checkbox])")) target.form.requestSubmit();
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});
addEventListener("click", ({ target }) => {
  if (target.closest("[data-back]")) history.back();
  if (!target.closest("summary")) document.querySelector(".menu[open]")?.removeAttribute("open");
});
addEventListener("keydown", (event) => {
  const search = document.querySelector("[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    document.querySelector(".menu[open]")?.removeAttribute("open");
  }
});
