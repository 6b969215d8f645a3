// Keeps a list's filters and its rows in agreement. `parts::filters` has the form's attributes.

import { htmx, onExchange } from "./exchange.js";

// New rows leave the form alone: she may be typing in it, or going through a list with the arrow keys.
htmx.config.morphSkip += ", #filters";

// The old rows go, and with them any search that was still adding to them.
onExchange("before:swap", (exchange) => {
  const form = exchange.sourceElement;
  const isForRows = form.id === "filters" && !exchange.hx?.retarget;
  while (isForRows && form.nextElementSibling) form.nextElementSibling.remove();
});

// Back may bring a page as it was left: with the filters of the next one, old rows, or a dialog that was being sent.
addEventListener("pageshow", (event) => {
  if (event.persisted && document.querySelector("#filters, #live, dialog[open]")) location.reload();
});
