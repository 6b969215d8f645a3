// Returns the focus to where it was: after a dialog, after a swap, and after an action that loads the page again.

import { htmx, onExchange } from "./exchange.js";
import { content, dialog } from "./page.js";

/**
 * What tells a control from the others when it is drawn again. It is stored, so it holds nothing that was typed.
 * @typedef {{ key: string, label: string }} Place
 */

const CONTROLS = "a[href], button, input:not([type=hidden]), select, textarea, summary, pre[tabindex]";
const STORED = "steel-focus";

/** @type {Place | undefined} What opened the dialog, or sent a form. */
let origin;
/** @type {Place | undefined} */
let beforeSwap;
/** Whether the page is about to be left because of an action, and not by a link. */
let isActing = false;

// Keeps what `focusHolder` sets through a refresh.
htmx.config.morphIgnore.push("tabindex");

/**
 * @param {Element} control
 * @returns {Place}
 */
function placeOf(control) {
  const address = control.getAttribute("href") ?? control.closest("form")?.getAttribute("action") ?? "";
  // A query may hold a one-time link's secret.
  const [path] = address.split("?");
  const choice = control.matches("[type=checkbox], [type=radio], button") ? control.getAttribute("value") : "";
  const key = [control.closest("[id]")?.id, control.tagName, control.getAttribute("name"), choice, path].join(" ");
  const label = control.matches("a, button, summary") ? control.textContent : "";
  return { key, label: label ?? "" };
}

/** @param {Place} place */
function find(place) {
  const controls = /** @type {HTMLElement[]} */ ([...(dialog.open ? dialog : document).querySelectorAll(CONTROLS)]);
  const alike = controls.filter((control) => placeOf(control).key === place.key);
  const control = alike.find((candidate) => placeOf(candidate).label === place.label) ?? alike[0];
  // An item of a menu that has closed.
  return control?.closest(".menu:not([open])")?.querySelector("summary") ?? control;
}

/** For when the control is gone. Otherwise the next Tab would start again from the sidebar. */
function focusHolder() {
  const holder = dialog.open ? dialog : content;
  holder.tabIndex = -1;
  holder.focus({ preventScroll: true });
  holder.addEventListener("blur", () => holder.removeAttribute("tabindex"), { once: true });
}

/**
 * @param {Place} place
 * @param {FocusOptions} [options]
 */
function returnTo(place, options) {
  const control = find(place);
  control?.focus(options);
  if (document.activeElement !== control) focusHolder();
}

onExchange("before:request", (exchange) => {
  const source = exchange.sourceElement;
  if (exchange.target === dialog && !dialog.open) origin = placeOf(exchange.request.submitter ?? source);
});

dialog.addEventListener("close", () => {
  if (origin && !dialog.open) returnTo(origin);
});

onExchange("before:swap", () => {
  const active = document.activeElement;
  beforeSwap = active?.matches(CONTROLS) ? placeOf(active) : undefined;
});

document.addEventListener("htmx:after:settle", (event) => {
  const active = /** @type {Element} */ (document.activeElement);
  const copy = event.target === dialog && dialog.querySelector(".handover [data-copy]");
  if (copy) {
    // Closing a dialog that hands something over loads the page again.
    isActing = true;
    /** @type {HTMLElement} */ (copy).focus();
    return;
  }
  if (!beforeSwap) return;
  const isLost = active === document.body;
  // A refresh reuses elements, so the button that she was about to press may have become another.
  const isAnother = !dialog.open && placeOf(active).key !== beforeSwap.key;
  if (isLost || isAnother) returnTo(beforeSwap, { preventScroll: true });
});

document.addEventListener("submit", (event) => {
  const form = /** @type {Element} */ (event.target);
  if (event.defaultPrevented || dialog.open) return;
  const control = form.contains(document.activeElement) ? document.activeElement : event.submitter;
  origin = control ? placeOf(control) : undefined;
  isActing = true;
});

onExchange("after:request", (exchange) => {
  if (exchange.hx?.redirect) isActing = true;
});

addEventListener("pagehide", () => {
  if (!isActing || !origin) return;
  sessionStorage.setItem(STORED, JSON.stringify({ path: location.pathname, place: origin, top: scrollY }));
});

function resumeAfterAction() {
  /** @type {{ path: string, place: Place, top: number } | null} */
  const left = JSON.parse(sessionStorage.getItem(STORED) ?? "null");
  sessionStorage.removeItem(STORED);
  if (left?.path !== location.pathname || content.querySelector("[autofocus]")) return;
  // How the action ended matters more than where its button is.
  const showsOutcome = content.querySelector(".banner:is([role=status], [role=alert])") !== null;
  if (!showsOutcome) scrollTo({ top: left.top });
  returnTo(left.place, { preventScroll: showsOutcome });
  const active = document.activeElement;
  if (active instanceof HTMLInputElement && active.type === "search") active.selectionStart = active.value.length;
}

// In an event of its own, so that a browser that forbids storage loses only this.
addEventListener("DOMContentLoaded", resumeAfterAction);
