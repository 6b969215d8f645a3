// The little of htmx that the other modules use, with its types.

/**
 * A request and its answer, which htmx calls a context.
 * @typedef {object} Exchange
 * @property {HTMLElement} sourceElement
 * @property {{ method: string, body: URLSearchParams | null, submitter?: HTMLElement }} request
 * @property {Element | string} target
 * @property {(url: string, request: RequestInit) => Promise<Response>} fetch
 * @property {{ status: number, headers: Headers }} [response]
 * @property {string} [text] The body of the answer.
 * @property {{ redirect?: string, retarget?: string }} [hx] The `HX-` headers of the answer.
 */

/**
 * @typedef {object} Htmx
 * @property {{ morphIgnore: string[], morphSkip: string }} config
 * @property {(on: Element, name: string) => void} trigger
 * @property {(root: Element, anew: boolean) => void} process
 */

/** @type {Htmx} */
export const htmx = /** @type {any} */ (window).htmx;

/**
 * Listens for one step of every exchange. Preventing the event's default ends the exchange there.
 * @param {"before:request" | "after:request" | "before:swap" | "after:swap" | "finally:request" | "error"} step
 * @param {(exchange: Exchange, event: CustomEvent) => void} listener
 */
export function onExchange(step, listener) {
  document.addEventListener(`htmx:${step}`, (event) => {
    const custom = /** @type {CustomEvent} */ (event);
    if (custom.detail.ctx) listener(custom.detail.ctx, custom);
  });
}

/**
 * Whether a live page made this request by itself.
 * @param {Exchange} exchange
 */
export function isRefresh(exchange) {
  return exchange.sourceElement.id === "live";
}

/** @param {Exchange} exchange */
export function hasSessionEnded(exchange) {
  return exchange.response?.headers.get("Steel-Session") === "ended";
}
