// A form shows that it is running, cannot be sent twice meanwhile, and outlasts a new login in another tab.

import { hasSessionEnded, onExchange } from "./exchange.js";

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const isTakenByHtmx = event.defaultPrevented;
  if (isTakenByHtmx || form.matches("[method=dialog]")) return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});

addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
});

/**
 * A form's token is of the session that drew it. If the same person has logged in again, it goes with the new one.
 * @param {string} url
 * @param {RequestInit} request
 */
async function fetchWithCurrentToken(url, request) {
  const response = await fetch(url, request);
  const token = response.headers.get("Steel-Form-Token");
  const isSamePerson = response.headers.get("Steel-User") === document.body.dataset.user;
  if (!token || !isSamePerson || !(request.body instanceof URLSearchParams)) return response;
  for (const field of document.querySelectorAll("input[name=csrf]")) field.setAttribute("value", token);
  request.body.set("csrf", token);
  return fetch(url, request);
}

/** @type {WeakSet<object>} The exchanges that have marked their form as running. */
const running = new WeakSet();

onExchange("before:request", (exchange, event) => {
  const source = exchange.sourceElement;
  exchange.fetch = fetchWithCurrentToken;
  if (!source.matches("form:not(#filters)")) return;
  if (source.ariaBusy) return event.preventDefault();
  source.ariaBusy = "true";
  running.add(exchange);
});

onExchange("finally:request", (exchange) => {
  // The form is still on the screen while the next page loads.
  const isLeaving = exchange.hx?.redirect && !hasSessionEnded(exchange);
  if (running.has(exchange) && !isLeaving) exchange.sourceElement.ariaBusy = null;
});
