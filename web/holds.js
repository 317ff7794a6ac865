// Room that is kept for someone: reservations, and the other kinds of hold.

import { get } from "./api.js";
import { byId, element, render } from "./dom.js";
import * as format from "./format.js";
import { poll } from "./poll.js";
import { badge, emptyRow } from "./widgets.js";

/** @typedef {import("./types.js").Hold} Hold */

const MOST_HOLDS = 100;
/** @type {Record<string, string>} */
const KINDS = {
  reservation: "Reserved",
  eviction: "Awaits victims",
  members: "Awaits members",
  replacement: "Awaits a replacement",
};

export function startHolds() {
  poll(2000, () => get(["holds"], { limit: MOST_HOLDS }), show);
}

/** @param {import("./types.js").List<Hold>} holds */
function show({ items, total }) {
  byId("hold-count", HTMLElement).textContent = format.number(total);
  render(byId("hold-list", HTMLElement), [
    ...items.map(row),
    total > items.length && emptyRow(`and ${format.number(total - items.length)} more`),
    total === 0 && emptyRow("No room is being held."),
  ]);
}

/** @param {Hold} hold */
function row(hold) {
  const left = hold.expires && `${format.duration(-format.secondsSince(hold.expires))} left`;
  const room = format.amounts(hold.resources) || "Room";
  return element(
    "li",
    {},
    element(
      "div",
      { class: "line" },
      element("strong", { class: "clipped", title: hold.holder }, hold.holder),
      badge(KINDS[hold.kind] || format.words(hold.kind), "waiting"),
      element("span", { class: "end" }, left),
    ),
    element("p", {}, `${room} on ${format.someOf(hold.nodes, hold.nodeCount)}`),
  );
}
