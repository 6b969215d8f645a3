// Checks the signature of a Steel webhook. Copy this one file; it needs no package.
import { createHmac, timingSafeEqual } from "node:crypto";

/**
 * @param {string} secret The endpoint's secret, with its `whsec_`.
 * @param {string | string[] | null | undefined} signature The `Steel-Signature` header.
 * @param {string | string[] | null | undefined} timestamp The `Steel-Webhook-Timestamp` header.
 * @param {string | Uint8Array} rawBody The body as it arrived, before any JSON parser.
 * @param {number} [maxAgeSeconds] Anything older may be a replay.
 * @returns {boolean}
 */
export function verifySignature(secret, signature, timestamp, rawBody, maxAgeSeconds = 300) {
  if (!secret) throw new Error("The webhook secret is empty.");
  const isRecent = Math.abs(Date.now() / 1000 - Number(timestamp)) <= maxAgeSeconds;
  if (!isRecent) return false;

  const mac = createHmac("sha256", secret).update(`${timestamp}.`).update(rawBody);
  const ours = Buffer.from(`v1=${mac.digest("hex")}`);
  // While a secret is being replaced there are several; one match is enough.
  return String(signature)
    .split(",")
    .map((one) => Buffer.from(one.trim()))
    .some((theirs) => theirs.length === ours.length && timingSafeEqual(theirs, ours));
}
