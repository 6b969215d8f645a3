// Brings every refusal into view, and keeps a form in place when the answer is not that form again.

import { hasSessionEnded, htmx, isRefresh, onExchange } from "./exchange.js";
import { content, fieldsOf, tell, text } from "./page.js";

/** @typedef {import("./exchange.js").Exchange} Exchange */

const MOST_FORM_BYTES = Number(document.body.dataset.formBytes);
const RETRY_MS = 3000;
const PREVIEWING = "details:has(> #preview)";

/** @param {Element} holder */
function showRefusal(holder) {
  const message = holder.querySelector("[role=alert]");
  if (!message) return;
  for (const section of holder.querySelectorAll("details")) {
    if (section.contains(message)) section.open = true;
  }
  const field = holder.querySelector("[aria-invalid]") ?? message;
  /** @type {HTMLElement} */ (field).focus({ preventScroll: true });
  field.scrollIntoView({ block: "center" });
  message.scrollIntoView({ block: "nearest" });
}

/**
 * Puts a message above a form's buttons, where it stays until the form is sent again.
 * @param {Element} form
 * @param {Node | string} message
 */
function showInForm(form, message) {
  form.querySelector("[data-unsent]")?.remove();
  const banner = document.createElement("p");
  banner.className = "banner bad";
  banner.role = "alert";
  banner.dataset.unsent = "";
  banner.append(message);
  const buttons = form.querySelector(":scope > .actions");
  form.insertBefore(banner, buttons);
  banner.scrollIntoView({ block: "nearest" });
}

/**
 * For a request with no button to press again: a preview, a step of a long search or count, or a filter's rows.
 * @param {Element} source
 */
function retryIfAutomatic(source) {
  if (source.matches(PREVIEWING)) htmx.trigger(source, "toggle");
  else if (source.matches("[hx-trigger^=load]")) htmx.process(source, true);
  else if (source.id === "filters") htmx.trigger(source, "retry");
}

/**
 * @param {Exchange} exchange
 * @param {Node | string} message
 */
function showFailure(exchange, message) {
  const source = exchange.sourceElement;
  const isFinal = exchange.hx?.retarget && (exchange.response?.status ?? 0) < 500;
  if (!isFinal) setTimeout(retryIfAutomatic, RETRY_MS, source);
  // An earlier preview would pass for that of what is typed now.
  if (source.matches(PREVIEWING)) source.querySelector("#preview")?.replaceChildren();
  if (source.matches(".dialog form")) showInForm(source, message);
  else tell(message);
}

/**
 * Why the server, or a proxy in front of it, gave an answer that must not replace what she is working on.
 * @param {Exchange} exchange
 */
function failureOf(exchange) {
  const status = exchange.response?.status ?? 0;
  const dialog = exchange.sourceElement.closest(".dialog");
  const hasFields = dialog !== null && fieldsOf(dialog).length > 0;
  if (hasSessionEnded(exchange)) {
    if (!hasFields) return undefined;
    return text(exchange.sourceElement.matches("form") ? "log-in-and-resend" : "session-ended");
  }
  if (status < 400) return undefined;
  const isOurs = exchange.hx?.retarget !== undefined;
  if (!isOurs) return text(status === 413 ? "form-too-large" : "offline");
  const answer = new DOMParser().parseFromString(exchange.text ?? "", "text/html");
  return hasFields ? answer.querySelector("[data-error]")?.textContent : undefined;
}

/** @param {HTMLFormElement} form */
function isTooLarge(form) {
  const fields = /** @type {[string, string][]} */ ([...new FormData(form)]);
  return new URLSearchParams(fields).toString().length > MOST_FORM_BYTES;
}

/** @param {SubmitEvent} event */
function checkBeforeSending(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  form.querySelector("[data-unsent]")?.remove();
  if (!isTooLarge(form)) return;
  // The server would hang up on it while it was being sent.
  event.preventDefault();
  event.stopPropagation();
  showInForm(form, text("form-too-large"));
}

document.addEventListener("submit", checkBeforeSending, { capture: true });

onExchange("after:request", (exchange, event) => {
  const failure = isRefresh(exchange) ? undefined : failureOf(exchange);
  if (!failure) return;
  event.preventDefault();
  showFailure(exchange, failure);
});

onExchange("error", (exchange) => {
  if (!isRefresh(exchange)) showFailure(exchange, text("offline"));
});

document.addEventListener("htmx:after:settle", (event) => {
  const holder = /** @type {Element} */ (event.target);
  if (holder.matches(":has(> .dialog)")) showRefusal(holder);
});

showRefusal(content);
