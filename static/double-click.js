// The second click of a double click never acts, since it would land on whatever the first one brought up.

/** For touch screens that do not count taps: how soon and how near a second one is. */
const SOON_MS = 400;
const NEAR_PIXELS = 4;

/** @type {MouseEvent | undefined} */
let lastPress;
/** @type {EventTarget | null} */
let lastTarget = null;
let isStray = false;
let hasSwappedSincePress = false;

/** @param {MouseEvent} press */
function followsLastPress(press) {
  if (!lastPress) return false;
  const distance = Math.hypot(press.clientX - lastPress.clientX, press.clientY - lastPress.clientY);
  return distance <= NEAR_PIXELS && press.timeStamp - lastPress.timeStamp < SOON_MS;
}

/** @param {MouseEvent} press */
function isStrayPress(press) {
  const target = /** @type {Element} */ (press.target);
  // The browser keeps counting clicks when the first one loads another page.
  const isRepeat = press.detail > 1;
  if (target !== lastTarget) return isRepeat || (hasSwappedSincePress && followsLastPress(press));
  // On the same text or field it selects, as usual.
  return isRepeat && target.closest("a, button:not([type=button])") !== null;
}

/** @param {MouseEvent} press */
function onPress(press) {
  isStray = isStrayPress(press);
  lastPress = press;
  hasSwappedSincePress = false;
  if (isStray) press.preventDefault();
  else lastTarget = press.target;
}

/** @param {MouseEvent} click */
function onClick(click) {
  const isByKeyboard = click.detail === 0;
  if (!isStray || isByKeyboard) return;
  click.preventDefault();
  click.stopPropagation();
}

addEventListener("htmx:after:settle", () => (hasSwappedSincePress = true));
addEventListener("mousedown", onPress, { capture: true });
addEventListener("click", onClick, { capture: true });
