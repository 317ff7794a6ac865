// The latest summary, and what follows from it and the user's choices.

import { chosen } from "./choices.js";

/** @typedef {import("./types.js").Summary} Summary */

/** No label key has parentheses. */
export const UNGROUPED = "(none)";

export class Cluster {
  /** @param {Summary} summary */
  constructor(summary) {
    this.summary = summary;
  }

  /** Accelerators come first, as they are what a batch cluster runs out of. */
  resources() {
    const { capacity } = this.summary;
    /** @param {string} name */
    const rank = (name) => [/gpu|tpu/i, /^cpu$/, /^memory$/, /./].findIndex((is) => is.test(name));
    return Object.keys(capacity)
      .filter((name) => capacity[name] > 0)
      .sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
  }

  /** The resource that the heat map and the queues show. */
  resource() {
    const resources = this.resources();
    return resources.includes(chosen("resource")) ? chosen("resource") : resources[0] || "cpu";
  }

  /** The label that groups the nodes, or UNGROUPED. */
  grouping() {
    const keys = this.summary.topologyKeys;
    const usual = keys.find((key) => /rack/i.test(key)) || keys.find((key) => /zone/i.test(key));
    return chosen("group") || usual || keys[0] || UNGROUPED;
  }
}
