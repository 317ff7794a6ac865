// The top bar and the row of figures.

import { get } from "./api.js";
import { choose, watch } from "./choices.js";
import { Cluster } from "./cluster.js";
import { byId, element, render } from "./dom.js";
import * as format from "./format.js";
import { poll } from "./poll.js";
import { badge, meter, option } from "./widgets.js";

/** @typedef {import("./types.js").Summary} Summary */

const RESOURCE_TILES = 3;
const select = byId("resource", HTMLSelectElement);

/** @returns {Promise<Cluster>} Resolves with the first answer, and is kept up to date. */
export function startSummary() {
  /** @type {Cluster | null} */
  let cluster = null;

  select.addEventListener("change", () => choose("resource", select.value));
  watch(["resource"], () => cluster && show(cluster));
  return new Promise((resolve) => {
    poll(2000, () => get(["summary"]), (/** @type {Summary} */ summary) => {
      cluster = cluster || new Cluster(summary);
      cluster.summary = summary;
      format.setClock(summary.now);
      show(cluster);
      resolve(cluster);
    });
  });
}

/** @param {Cluster} cluster */
function show(cluster) {
  const { summary } = cluster;
  const resources = cluster.resources();
  const uptime = format.duration(format.secondsSince(summary.startedAt));

  render(byId("identity", HTMLElement), [
    badge(format.words(summary.role), summary.role === "leader" ? "good" : "waiting"),
    !summary.ready && badge("Not ready", "bad"),
    [summary.instance, `version ${summary.version}`, `up ${uptime}`].filter(Boolean).join(" · "),
  ]);
  render(select, resources.map((name) => option(name)));
  if (select.value !== cluster.resource()) {
    select.value = cluster.resource();
  }
  render(byId("summary", HTMLElement), [
    ...resources.slice(0, RESOURCE_TILES).map((name) => resourceTile(summary, name)),
    ...podTiles(summary),
  ]);
}

/**
 * @param {Summary} summary
 * @param {string} resource
 */
function resourceTile(summary, resource) {
  const used = summary.used[resource] || 0;
  const scale = summary.capacity[resource];
  const note = format.amountOf(resource, used, scale);
  return tile(resource, format.percent(used, scale), note, { beside: meter({ scale, used }) });
}

/** @param {Summary} summary */
function podTiles({ pods, waitingByReason, oldestWaitSeconds, binds, evictions }) {
  const reasons = Object.entries(waitingByReason)
    .filter(([, count]) => count > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([reason, count]) => `${format.number(count)} ${format.words(reason).toLowerCase()}`);
  const anyWaits = pods.waiting > 0;
  const longest = `longest ${format.duration(oldestWaitSeconds)}`;
  const activity = `${format.counted(binds, "bind")}, ${format.counted(evictions, "eviction")}`;

  return [
    tile("Bound pods", format.number(pods.bound), activity),
    tile("Waiting pods", format.number(pods.waiting), reasons.join(", "), {
      beside: anyWaits && element("p", { class: "muted" }, longest),
      tone: anyWaits ? "waiting" : "",
    }),
  ];
}

/**
 * @param {string} title
 * @param {string} figure
 * @param {string} note
 * @param {{beside?: Element | false, tone?: string}} extras
 */
function tile(title, figure, note, { beside = false, tone = "" } = {}) {
  return element(
    "div",
    { class: `tile ${tone}`, "data-key": title },
    element("h2", { class: "clipped" }, title),
    element("div", { class: "reading" }, element("p", { class: "figure" }, figure), beside),
    element("p", { class: "muted clipped", title: note }, note),
  );
}
