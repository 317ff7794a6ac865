// Light or dark: the system's, unless the user has picked one.

import { byId } from "./dom.js";

const KEY = "berth.theme";

/** Dispatches "themechange" on the document after each change. */
export function startTheme() {
  const select = byId("theme", HTMLSelectElement);
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

  function apply() {
    const system = systemIsDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = select.value === "system" ? system : select.value;
    document.dispatchEvent(new Event("themechange"));
  }

  select.value = localStorage.getItem(KEY) || "system";
  select.addEventListener("change", () => {
    localStorage.setItem(KEY, select.value);
    apply();
  });
  systemIsDark.addEventListener("change", apply);
  apply();
}
