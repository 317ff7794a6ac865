// The opened node: its resources, pods and labels.

import { get, getIfThere } from "./api.js";
import { choose, chosen, watch } from "./choices.js";
import { byId, element, onClick, render } from "./dom.js";
import * as format from "./format.js";
import { poll } from "./poll.js";
import { badge, chips, facts, meter } from "./widgets.js";

/** @typedef {import("./types.js").ClusterNode} ClusterNode */
/** @typedef {import("./types.js").List<import("./types.js").Pod>} Pods */
/** @typedef {{name: string, node: ClusterNode | null, pods: Pods | null}} Opened */

const MOST_PODS = 40;
const panel = byId("node-detail", HTMLElement);

export function startNodeDetail() {
  watch(["node"], poll(3000, load, show));
  onClick(panel, "data-close", () => {
    choose("node", "");
    byId("map-window", HTMLElement).focus();
  });
}

/** @returns {Promise<Opened>} */
async function load() {
  const name = chosen("node");
  const node = name ? await getIfThere(["nodes", name]) : null;
  const pods = node && (await get(["pods"], { node: name, limit: MOST_PODS }));
  return { name, node, pods };
}

/** @param {Opened} opened */
function show({ name, node, pods }) {
  panel.hidden = !name;
  const title = element(
    "div",
    { class: "line" },
    element("h3", {}, name),
    node && node.reserved && badge("Reserved", "waiting"),
    node && node.unschedulable && badge("Cordoned", "bad"),
    element("button", { type: "button", class: "plain end", "data-close": "" }, "Close"),
  );
  render(panel, [title, node && pods ? describe(node, pods) : "There is no such node now."]);
}

/**
 * @param {ClusterNode} node
 * @param {Pods} pods
 */
function describe(node, pods) {
  /** @type {[string, Element][]} */
  const usage = Object.keys(node.allocatable)
    .filter((resource) => node.allocatable[resource] > 0)
    .map((resource) => [resource, usageOf(node, resource)]);
  const names = pods.items.map((pod) => `${pod.namespace}/${pod.name}`);
  return facts([
    ...usage,
    ["Runs", chips(names, pods.total) || "Nothing"],
    ["Labels", chips(Object.entries(node.labels || {}).map((pair) => pair.join("=")))],
  ]);
}

/**
 * @param {ClusterNode} node
 * @param {string} resource
 */
function usageOf(node, resource) {
  const scale = node.allocatable[resource];
  const used = node.used[resource] || 0;
  const held = node.held[resource] || 0;
  return element(
    "div",
    { class: "line" },
    meter({ scale, used, pending: held }),
    format.amountOf(resource, used, scale),
    held > 0 && `, and ${format.amount(resource, held)} held`,
  );
}
