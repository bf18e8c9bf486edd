// Opens a page, and says where it came from.

import { byId, plural } from "../dom.js";
import { askFor } from "./asking.js";
import { announce, draft, editor, isUntouched, keep, on, see, setAddress, siteName } from "./draft.js";
import { edit, picks, view } from "./lesson.js";

export async function open(url, source = "either", details = {}) {
  byId("url").value = url;
  const opened = await askFor(byId("address"), "open", { url, source, ...details });
  if (!opened) return;
  complain(opened.error);
  if (opened.error) byId("trouble").scrollIntoView({ block: "nearest" });
  if (!opened.page) return;
  const [before, untouched] = [draft.page, isUntouched()];
  if (!siteName() || (untouched && siteName() === before?.name)) byId("name").value = opened.name;
  draft.page = opened;
  see(opened.page);
  byId("url").value = opened.url;
  if (untouched) editor.text = draft.starter = opened.starter;
  setAddress(Boolean(before) && history.state?.url !== opened.url);
  keep();
  describe(opened, source === "styles");
  if (source !== "styles") picks.clear();
  announce("opened");
  byId("about").ariaBusy = "true";
  await view().show(opened.outline ?? opened.frame);
  byId("about").ariaBusy = null;
  // The button that opened it may have gone, and on a narrow screen it was far below.
  if (before && (document.activeElement === document.body || !document.activeElement.checkVisibility())) {
    view().focus();
    byId("address").scrollIntoView({ block: "nearest" });
  }
}

// A page that the console still holds is not fetched again.
export const reopen = ({ url, page }) => open(url, "kept", { page });

function complain(error) {
  byId("trouble").hidden = !error;
  byId("trouble").textContent = error ?? "";
}

function describe(page, triedStyles) {
  const isHtml = page.format === "html";
  const origin = page.archived ? `From the archive, ${new Date(page.archived * 1000).toLocaleString()}.` : "Fetched from the site.";
  const missing = triedStyles && page.sheets ? ` ${plural(page.sheets, "style sheet")} could not be fetched.` : "";
  const format = page.format === "json" ? "not valid JSON" : `${page.format.toUpperCase()}, so write its fields in the file`;
  const shown = isHtml ? "Scripts and images are left out." : page.outline ? "It is JSON." : `It is ${format}.`;
  byId("origin").textContent = `${origin} ${shown}${missing}`;
  const visible = {
    start: false,
    about: true,
    refetch: true,
    styles: page.sheets,
    scripted: page.scripted,
    overlays: false,
    closed: isHtml,
    rendering: isHtml,
    stage: !page.outline,
    glass: isHtml,
    tree: page.outline,
    pick: isHtml || page.outline,
  };
  for (const [id, isVisible] of Object.entries(visible)) byId(id).hidden = !isVisible;
}

// The switch is the site file's `render`, so the page is fetched again as the crawl will fetch it.
async function setRendering(rendered) {
  const isWritten = (rendered && renders) || (await edit(rendered ? "render" : "plain", { examples: [] }));
  byId("render").checked = isWritten ? rendered : renders;
  if (!isWritten) return;
  await open(draft.page.url, "web");
  if (rendered && byId("trouble").hidden) byId("scripted").hidden = true;
}

let renders = false;
on("tried", (tried) => (byId("render").checked = renders = Boolean(tried.renders)));
byId("render").onchange = ({ target }) => setRendering(target.checked);
byId("render-now").onclick = () => setRendering(true);
byId("address").onsubmit = (event) => {
  event.preventDefault();
  open(byId("url").value);
};
byId("refetch").onclick = () => open(draft.page.url, "web");
byId("styles").onclick = () => open(draft.page.url, "styles");
addEventListener("popstate", ({ state }) => state && reopen(state));
