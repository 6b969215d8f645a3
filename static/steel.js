// What links and forms cannot do alone. Every page also works without this file.

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));

// A refresh leaves open what the reader has opened.
/** @type {any} */ (window).htmx.config.morphIgnore.push("open");

/** @param {string | undefined} text */
function tell(text) {
  toast.textContent = text ?? "";
  toast.getAnimations().forEach((animation) => (animation.cancel(), animation.play()));
}

/** The clipboard API exists only on HTTPS and localhost; elsewhere the text is left selected. @param {Element} source */
async function copy(source) {
  getSelection()?.selectAllChildren(source);
  await navigator.clipboard?.writeText(source.textContent ?? "").then(() => tell(document.body.dataset.copied));
}

/** @param {Element | null} [except] */
function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu !== except) menu.removeAttribute("open");
  }
}

/** @param {Event} event @returns {{ sourceElement: Element, target: Element }} */
function request(event) {
  return /** @type {CustomEvent} */ (event).detail.ctx;
}

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  closeMenus(target.closest(".menu"));
  const source = target.closest("[data-copy]")?.previousElementSibling;
  if (source) copy(source);
  if (target.closest("dialog [data-close]")) {
    event.preventDefault();
    dialog.close();
  }
});

document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());

document.addEventListener("change", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (target.matches("[data-select-all]")) {
    for (const box of target.closest("table")?.querySelectorAll("input") ?? []) box.checked = target.matches(":checked");
  }
  if (target.matches(".filters select")) target.closest("form")?.requestSubmit();
});

// A count holds only for the values that it was made with.
document.addEventListener("input", (event) => {
  if (/** @type {Element} */ (event.target).closest("[data-previews]")) document.querySelector("[data-previewed]")?.setAttribute("disabled", "");
});

// A form shows that it is running, and cannot be sent twice meanwhile.
document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.matches("[hx-post], [hx-get]")) return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

document.addEventListener("htmx:before:request", (event) => {
  const source = request(event).sourceElement;
  const isReading = document.hidden || dialog.open || source.querySelector("[aria-busy], :checked, :focus-visible") || !getSelection()?.isCollapsed;
  // A refresh waits while it would pull something from under the reader.
  if ((source.matches("[id^=live]") && isReading) || source.ariaBusy) event.preventDefault();
  else if (source.matches("form")) source.ariaBusy = "true";
});
document.addEventListener("htmx:finally:request", (event) => (request(event).sourceElement.ariaBusy = null));
document.addEventListener("htmx:error", () => tell(document.body.dataset.offline));

document.addEventListener("htmx:after:settle", (event) => {
  if (event.target !== dialog) return;
  closeMenus();
  if (!dialog.open) dialog.showModal();
  /** @type {HTMLElement | null} */ (dialog.querySelector("[aria-invalid], [data-copy]"))?.focus();
});

// A secret does not stay in the page, and the page behind it may have changed.
dialog.addEventListener("close", () => {
  const next = /** @type {HTMLAnchorElement | null} */ (dialog.querySelector("[data-after-close]"));
  dialog.replaceChildren();
  if (next) location.assign(next.href);
});

for (const field of document.querySelectorAll("[data-time-zone]")) {
  field.setAttribute("value", Intl.DateTimeFormat().resolvedOptions().timeZone);
}
