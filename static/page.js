// The parts that every page has, and what the other modules do with them.

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

export const content = part("content");
export const dialog = /** @type {HTMLDialogElement} */ (part("dialog"));
const toast = part("toast");
const texts = /** @type {HTMLTemplateElement} */ (part("texts")).content;

/**
 * A copy of one of the texts in `overlays.html`, which are in the reader's language.
 * @param {string} name
 */
export function text(name) {
  return /** @type {Element} */ (texts.querySelector(`[data-text="${name}"]`)).cloneNode(true);
}

/**
 * Shows a message for a few seconds.
 * @param {Node | string} message
 */
export function tell(message) {
  // Outside an open dialog it would be drawn behind it, and hidden from screen readers.
  const holder = dialog.open ? dialog : document.body;
  if (toast.parentElement !== holder) holder.append(toast);
  toast.replaceChildren(message);
  for (const animation of toast.getAnimations()) {
    animation.cancel();
    animation.play();
  }
}

/** @param {Element | null} [except] */
export function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu !== except) menu.removeAttribute("open");
  }
}

/**
 * The fields that a person can fill in.
 * @param {Element} holder
 */
export function fieldsOf(holder) {
  const fields = holder.querySelectorAll("input:not([type=hidden]), textarea, select");
  return /** @type {HTMLInputElement[]} */ ([...fields]);
}
