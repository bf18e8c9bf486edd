// What every page has: live updates, menus and keys.

import { choose, keepFresh } from "./live.js";

const openMenu = () => document.querySelector(".menu[open]");

function closeMenu() {
  const menu = openMenu();
  if (menu?.contains(document.activeElement)) menu.querySelector("summary").focus();
  menu?.removeAttribute("open");
}

keepFresh();

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});
addEventListener("change", ({ target }) => {
  if (target.matches("[role=search] :is(select, [type=checkbox])")) choose(target.form);
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});
addEventListener("click", ({ target }) => {
  if (target.closest("[data-back]")) history.back();
  if (!target.closest(".menu") || target.closest(".menu a")) closeMenu();
});
addEventListener("focusin", ({ target }) => {
  if (!openMenu()?.contains(target)) closeMenu();
});
addEventListener("keydown", (event) => {
  const search = document.querySelector("[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    closeMenu();
  }
});
