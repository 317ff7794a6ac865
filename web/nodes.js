// The heat map of nodes: its data, its pointer and its keys.

import { getAll } from "./api.js";
import { choose, chosen, toggle, watch } from "./choices.js";
import { UNGROUPED } from "./cluster.js";
import { byId, element, render } from "./dom.js";
import * as format from "./format.js";
import { cellAfterKey, cellAt, groupNodes, layOut, TITLE_HEIGHT } from "./map_layout.js";
import { paint } from "./map_paint.js";
import { poll } from "./poll.js";
import { option } from "./widgets.js";

/** @typedef {import("./cluster.js").Cluster} Cluster */
/** @typedef {import("./map_layout.js").Cell} Cell */
/** @typedef {import("./types.js").ClusterNode} ClusterNode */

const scroller = byId("map-window", HTMLElement);
const extent = byId("map-extent", HTMLElement);
const canvas = byId("map", HTMLCanvasElement);
const select = byId("grouping", HTMLSelectElement);

class HeatMap {
  /** @param {Cluster} cluster */
  constructor(cluster) {
    this.cluster = cluster;
    this.groups = groupNodes([]);
    this.layout = layOut(this.groups, 0);
    /** The name of the node that the pointer or the keys are on. */
    this.cursor = "";
  }

  /** @param {ClusterNode[]} nodes */
  show(nodes) {
    this.groups = groupNodes(nodes);
    byId("node-count", HTMLElement).textContent = format.number(nodes.length);
    this.arrange();
  }

  arrange() {
    this.layout = layOut(this.groups, scroller.clientWidth);
    extent.style.height = `${this.layout.height}px`;
    this.draw();
  }

  draw() {
    const resource = this.cluster.resource();
    const cell = this.cursorCell();
    paint(canvas, {
      layout: this.layout,
      resource,
      nameless: this.cluster.grouping() === UNGROUPED ? "All nodes" : "No label",
      marked: [this.cursor, chosen("node")],
      view: { top: scroller.scrollTop, width: scroller.clientWidth, height: scroller.clientHeight },
    });
    const hint = this.groups.length > 0 ? `Shaded by ${resource} in use.` : "There are no nodes.";
    render(byId("map-readout", HTMLElement), cell ? readout(cell.node, resource) : [hint]);
  }

  cursorCell() {
    return this.layout.cells.find((cell) => cell.node.name === this.cursor);
  }

  /** @param {Cell | undefined} cell */
  moveTo(cell) {
    const name = cell ? cell.node.name : "";
    if (name !== this.cursor) {
      this.cursor = name;
      this.draw();
    }
  }

  /** @param {MouseEvent} event */
  pointAt(event) {
    const origin = extent.getBoundingClientRect();
    this.moveTo(cellAt(this.layout, event.clientX - origin.left, event.clientY - origin.top));
    canvas.style.cursor = this.cursor ? "pointer" : "";
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const from = this.cursorCell() || this.layout.cells[0];
    if (!from || event.altKey || event.ctrlKey || event.metaKey) {
      return;
    }
    const opens = event.key === "Enter" || event.key === " ";
    const to = opens ? from : cellAfterKey(this.layout, from, event.key);
    if (!to) {
      return;
    }
    event.preventDefault();
    const lowest = to.y + this.layout.pitch - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), to.y - TITLE_HEIGHT);
    this.moveTo(to);
    if (opens) {
      toggle("node", this.cursor);
    }
  }
}

/**
 * @param {ClusterNode} node
 * @param {string} resource
 */
function readout(node, resource) {
  const total = node.allocatable[resource];
  const usage = total > 0 ? format.amountOf(resource, node.used[resource] || 0, total) : "no";
  const notes = [
    node.group,
    `${usage} ${resource}`,
    node.reserved && "reserved",
    node.unschedulable && "cordoned",
  ];
  return [element("strong", {}, node.name), ` · ${notes.filter(Boolean).join(" · ")}`];
}

/** @param {Cluster} cluster */
function loadNodes(cluster) {
  const grouping = cluster.grouping();
  const keys = new Set([...cluster.summary.topologyKeys, grouping, UNGROUPED]);
  render(select, [...keys].map((key) => option(key)));
  if (select.value !== grouping) {
    select.value = grouping;
  }
  return getAll("nodes", { label: grouping === UNGROUPED ? null : grouping });
}

/** @param {Cluster} cluster */
export function startNodes(cluster) {
  const map = new HeatMap(cluster);
  const refresh = poll(3000, () => loadNodes(cluster), (nodes) => map.show(nodes));

  watch(["group"], refresh);
  watch(["resource", "node"], () => map.draw());
  select.addEventListener("change", () => choose("group", select.value));
  document.addEventListener("themechange", () => map.draw());
  // Arranging may resize what is observed, which an observer must not do itself.
  new ResizeObserver(() => requestAnimationFrame(() => map.arrange())).observe(scroller);

  scroller.addEventListener("scroll", () => map.draw());
  scroller.addEventListener("keydown", (event) => map.onKey(event));
  scroller.addEventListener("focus", () => map.moveTo(map.cursorCell() || map.layout.cells[0]));
  scroller.addEventListener("blur", () => map.moveTo(undefined));
  canvas.addEventListener("mousemove", (event) => map.pointAt(event));
  canvas.addEventListener("mouseleave", () => map.moveTo(undefined));
  canvas.addEventListener("click", (event) => {
    map.pointAt(event);
    toggle("node", map.cursor);
  });
}
