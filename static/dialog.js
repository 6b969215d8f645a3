// Opens and closes the dialog, and asks before closing it on something that was typed.

import { hasSessionEnded, onExchange } from "./exchange.js";
import { closeMenus, content, dialog, fieldsOf, part, tell, text } from "./page.js";

const question = /** @type {HTMLDialogElement} */ (part("discard-question"));

/** What the fields held when the dialog opened. A refused form is drawn again, so its defaults cannot tell. */
let firstValues = "";
/** Whether she has typed since the dialog opened, and has neither saved that nor given it up. */
let hasTyped = false;
/** The same for a dialog that was opened as a page of its own. */
let hasTypedInPage = false;
/** Whether she has copied anything since the dialog's contents were drawn. */
let hasCopied = false;

function values() {
  return JSON.stringify(fieldsOf(dialog).map((field) => [field.value, field.checked]));
}

function wouldLoseWork() {
  return hasTyped && fieldsOf(dialog).length > 0 && values() !== firstValues;
}

function close() {
  hasTyped = false;
  question.close();
  dialog.close();
}

dialog.addEventListener("input", () => (hasTyped = true));
dialog.addEventListener("copy", () => (hasCopied = true));

content.addEventListener("input", (event) => {
  if (/** @type {Element} */ (event.target).closest("main > .dialog form[hx-post]")) hasTypedInPage = true;
});

dialog.addEventListener("htmx:after:settle", (event) => {
  if (event.target !== dialog) return;
  closeMenus();
  hasCopied = false;
  question.close();
  if (dialog.open) return;
  firstValues = values();
  hasTyped = false;
  dialog.showModal();
});

// A dialog that was opened as a page of its own is answered there, and not in a second copy above it.
onExchange("before:swap", (exchange, event) => {
  if (!exchange.sourceElement.closest("main > .dialog")) return;
  for (const task of event.detail.tasks) {
    if (task.target === dialog) task.target = content;
  }
});

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (target.closest("dialog [data-copy]")) hasCopied = true;
  if (target.closest("main [data-close]")) hasTypedInPage = false;
  if (!target.closest("dialog [data-close]")) return;
  event.preventDefault();
  close();
});

// Chromium lets a page refuse `cancel` only once in a row, so the key is stopped before it comes to that.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !wouldLoseWork()) return;
  event.preventDefault();
  if (question.open) question.close();
  else question.showModal();
});

// What is handed over may never be shown again.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || hasCopied || !dialog.querySelector(".handover")) return;
  event.preventDefault();
  tell(text("copy-first"));
});

dialog.addEventListener("close", () => {
  // It has been opened again since.
  if (dialog.open) return;
  // It was closed in some other way, such as with a phone's Back gesture.
  if (wouldLoseWork()) {
    dialog.showModal();
    question.showModal();
    return;
  }
  // A secret does not stay in the page, and the page behind it may have changed.
  const next = /** @type {HTMLAnchorElement | null} */ (dialog.querySelector("[data-after-close]"));
  dialog.replaceChildren();
  if (next) location.assign(next.href);
});

onExchange("after:request", (exchange) => {
  const isSaved = exchange.hx?.redirect && !hasSessionEnded(exchange);
  if (!isSaved) return;
  hasTyped = false;
  hasTypedInPage = false;
});

addEventListener("beforeunload", (event) => {
  const hasFormInPage = content.querySelector("form[hx-post]") !== null;
  if (wouldLoseWork() || (hasTypedInPage && hasFormInPage)) event.preventDefault();
});
