// What links and forms cannot do alone. Every page also works without any script.
// The small things are here, and each larger job has a module.

import "./dialog.js";
import "./double-click.js";
import "./filters.js";
import "./focus.js";
import "./live.js";
import "./refusals.js";
import "./sending.js";
import { closeMenus, tell, text } from "./page.js";

/**
 * The clipboard API exists only on HTTPS and localhost; elsewhere the text is left selected.
 * @param {Element} source
 */
async function copy(source) {
  getSelection()?.selectAllChildren(source);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent ?? "");
  // A selection would keep a live page paused.
  getSelection()?.removeAllRanges();
  tell(text("copied"));
}

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  closeMenus(target.closest(".menu"));
  const source = target.closest("[data-copy]")?.previousElementSibling;
  if (source) copy(source);
});

document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());

document.addEventListener("change", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (target.matches("[data-select-all]")) {
    const boxes = target.closest("form")?.querySelectorAll("input") ?? [];
    for (const box of boxes) box.checked = target.matches(":checked");
  }
});

// A count holds only for the values that it was made with.
document.addEventListener("input", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (target.closest("[data-previews]")) document.querySelector("[data-previewed]")?.setAttribute("disabled", "");
});

for (const field of document.querySelectorAll("[data-time-zone]")) {
  field.setAttribute("value", Intl.DateTimeFormat().resolvedOptions().timeZone);
}
