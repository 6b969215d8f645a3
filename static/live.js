// Holds back a live page's refresh while it would pull something from under the reader, and says why the page is still.
// `parts::live` has the attributes that ask for the refresh.

import { hasSessionEnded, htmx, isRefresh, onExchange } from "./exchange.js";
import { content, dialog, part, text } from "./page.js";

const notice = part("paused");

/** @type {"paused-offline" | "paused-session" | "paused-refused" | undefined} Why the last refresh failed. */
let failure;
/** @type {string | undefined} */
let shownReason;

// A refresh leaves open what the reader has opened.
htmx.config.morphIgnore.push("open");

function livePart() {
  return /** @type {HTMLElement | null} */ (content.querySelector("#live[hx-get]"));
}

function readersReason() {
  if (dialog.open) return "paused-dialog";
  const hasSelection = content.querySelector("input:checked:not(#filters *)") || getSelection()?.isCollapsed === false;
  return hasSelection ? "paused-selection" : undefined;
}

function mustWait() {
  const isActionRunning = content.querySelector("form[aria-busy], .htmx-request:not(#live)") !== null;
  return document.hidden || isActionRunning || readersReason() !== undefined;
}

/** @param {HTMLElement | null} live */
function drawnAt(live) {
  const line = document.createElement("small");
  line.textContent = live?.dataset.drawn ?? "";
  return line;
}

function showReason() {
  const live = livePart();
  const reason = live ? (failure ?? readersReason()) : undefined;
  if (reason === shownReason) return;
  shownReason = reason;
  if (reason) notice.replaceChildren(text(reason), drawnAt(live));
  else notice.replaceChildren();
}

/** @param {"refresh" | "htmx:abort"} order */
function tellLivePart(order) {
  const live = livePart();
  if (live) htmx.trigger(live, order);
}

onExchange("before:request", (exchange, event) => {
  // A refresh that is on its way would undo what this request brings.
  if (!isRefresh(exchange)) tellLivePart("htmx:abort");
  else if (mustWait()) event.preventDefault();
});

/** @param {import("./exchange.js").Exchange} exchange */
function failureOf(exchange) {
  const status = exchange.response?.status ?? 0;
  if (hasSessionEnded(exchange)) return "paused-session";
  if (status >= 500) return "paused-offline";
  return status >= 400 ? "paused-refused" : undefined;
}

onExchange("after:request", (exchange, event) => {
  if (!isRefresh(exchange)) return;
  failure = failureOf(exchange);
  if (failure || mustWait()) event.preventDefault();
});

onExchange("error", (exchange) => {
  if (isRefresh(exchange)) failure = "paused-offline";
});

onExchange("finally:request", showReason);
for (const name of ["change", "selectionchange", "close"]) {
  // After the listeners that tick boxes or reopen the dialog. `close` does not bubble.
  document.addEventListener(name, () => setTimeout(showReason), { capture: true });
}
document.addEventListener("visibilitychange", () => tellLivePart("refresh"));
