// Small pieces that several panels show.

import { element } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {string} text
 * @param {string} tone good, waiting, bad, accent or nothing.
 */
export function badge(text, tone = "") {
  return element("span", { class: `badge ${tone}` }, text);
}

/**
 * Text that is cut to its room, and whole under the pointer.
 * @param {string} text
 */
export function clipped(text) {
  return element("span", { class: "clipped", title: text }, text);
}

/**
 * A bar from 0 to scale. It is decoration: the caller gives the same figures as text.
 * @param {{scale: number, used: number, pending?: number, guarantee?: number, maximum?: number}} of
 */
export function meter({ scale, used, pending = 0, guarantee, maximum }) {
  /** @param {number} value */
  const along = (value) => `${scale > 0 ? 100 * Math.min(value / scale, 1) : 0}%`;
  /** @type {(kind: string, value: number) => Element} */
  const bar = (kind, value) =>
    element("rect", { class: kind, y: 3, height: 6, rx: 2, width: along(value) });
  /** @type {(kind: string, value?: number) => Child} */
  const tick = (kind, value) =>
    value !== undefined &&
    element("line", { class: kind, x1: along(value), x2: along(value), y1: 0, y2: 12 });

  return element(
    "svg",
    { class: "meter", "aria-hidden": "true" },
    element("rect", { class: "track", y: 3, height: 6, rx: 2, width: "100%" }),
    pending > 0 && bar("pending", used + pending),
    bar("used", used),
    tick("maximum", maximum),
    tick("guarantee", guarantee),
  );
}

/**
 * Terms and their values. A term with no value is left out.
 * @param {[string, Child | undefined][]} pairs
 */
export function facts(pairs) {
  const entries = pairs.flatMap(([term, value]) =>
    value ? [element("dt", {}, term), element("dd", {}, value)] : [],
  );
  return element("dl", { class: "facts" }, ...entries);
}

/**
 * @param {string[]} texts
 * @param {number} total
 */
export function chips(texts, total = texts.length) {
  const shown = total > texts.length ? [...texts, `and ${total - texts.length} more`] : texts;
  const items = shown.map((text) => element("li", {}, text));
  return items.length > 0 && element("ul", { class: "chips" }, ...items);
}

/** @param {string} text */
export function emptyRow(text) {
  return element("li", { class: "empty" }, text);
}

/** @param {string} value */
export function option(value, label = value) {
  return element("option", { value, "data-key": value }, label);
}
