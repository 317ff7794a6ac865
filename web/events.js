// The newest events. Under a flood the page skips ahead, rather than fall behind.

import { get } from "./api.js";
import { byId, element, render } from "./dom.js";
import * as format from "./format.js";
import { poll } from "./poll.js";
import { badge, clipped, emptyRow } from "./widgets.js";

/** @typedef {import("./types.js").ClusterEvent} ClusterEvent */

const MOST_EVENTS = 100;
/** @type {Record<string, string>} */
const TONES = {
  Scheduled: "good",
  JobStarted: "good",
  Waiting: "waiting",
  Reserved: "waiting",
  BindFailed: "bad",
  Evicted: "bad",
  TimedOut: "bad",
  JobRejected: "bad",
};

export function startEvents() {
  poll(1000, () => get(["events"], { limit: MOST_EVENTS }), show);
}

/** @param {{items: ClusterEvent[]}} events */
function show({ items }) {
  const newestFirst = [...items].sort((a, b) => b.id - a.id);
  render(byId("event-list", HTMLElement), [
    ...newestFirst.map(row),
    items.length === 0 && emptyRow("Nothing has happened yet."),
  ]);
}

/** @param {ClusterEvent} event */
function row(event) {
  const isElsewhere = event.node && event.node !== event.object;
  return element(
    "li",
    { "data-key": event.id },
    element(
      "div",
      { class: "line" },
      badge(format.words(event.type), TONES[event.type]),
      clipped(isElsewhere ? `${event.object} on ${event.node}` : event.object),
      element("time", { class: "end", datetime: event.time }, format.timeOfDay(event.time)),
    ),
    event.message && element("p", { class: "clipped", title: event.message }, event.message),
  );
}
