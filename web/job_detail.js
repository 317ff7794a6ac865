// The opened job: why it waits, in the explain route's words, and where its pods run.

import { get, getIfThere } from "./api.js";
import { element } from "./dom.js";
import * as format from "./format.js";
import { badge, chips, facts } from "./widgets.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./types.js").Explanation} Explanation */
/** @typedef {import("./types.js").Job} Job */

/**
 * @typedef {object} JobDetail
 * @property {string} id
 * @property {string | null} examplePod The pod that was asked about.
 * @property {Explanation | null} explanation
 * @property {import("./types.js").List<import("./types.js").Pod> | null} bound
 */

const MOST_PODS = 12;
const MOST_NODES = 50;
const NAMES_FOR_EACH_VERDICT = 4;

/**
 * @param {Job | undefined} job
 * @returns {Promise<JobDetail | null>}
 */
export async function loadJobDetail(job) {
  if (!job) {
    return null;
  }
  const { id, examplePod } = job;
  const [explanation, bound] = await Promise.all([
    examplePod && getIfThere(["explain", ...examplePod.split("/")], { nodes: MOST_NODES }),
    job.placedPods > 0 ? get(["pods"], { job: id, state: "bound", limit: MOST_PODS }) : null,
  ]);
  return { id, examplePod, explanation, bound };
}

/**
 * @param {Job} job
 * @param {JobDetail | null} detail Null until it has loaded.
 */
export function describeJob(job, detail) {
  const explanation = detail && detail.explanation;
  const bound = detail && detail.bound;
  const placements = bound ? bound.items.map((pod) => `${pod.name} on ${pod.node}`) : [];
  const about = [
    job.gang && `A gang of at least ${format.number(job.gang.minimum)}`,
    `priority ${job.priority}`,
    `user ${job.user}`,
    `created ${format.duration(format.secondsSince(job.created))} ago`,
  ];
  /** @type {[string, Child | undefined][]} */
  const why = explanation ? explain(explanation) : [["Why", job.message]];

  return element(
    "div",
    { class: "detail", "aria-busy": String(!detail) },
    facts([
      ...why,
      ["Waits for", format.amounts(job.pending)],
      ["Uses", format.amounts(job.used)],
      ["Pods", bound && chips(placements, bound.total)],
      ["Job", about.filter(Boolean).join(" · ")],
    ]),
  );
}

/**
 * @param {Explanation} explanation
 * @returns {[string, Child | undefined][]}
 */
function explain({ cause, message, nearestMiss, position, preemption, nodes }) {
  const place =
    position &&
    `${format.number(position.place)} of ${format.number(position.of)} in ${position.queue}`;
  return [
    ["Cause", cause && badge(format.words(cause), "waiting")],
    ["Nearest miss", nearestMiss && element("strong", {}, nearestMiss)],
    ["Why", message],
    ["Place in line", place],
    ["Preemption", preemption],
    ["Nodes", nodes.length > 0 && verdicts(nodes)],
  ];
}

/** @param {Explanation["nodes"]} nodes */
function verdicts(nodes) {
  /** @type {Map<string, string[]>} */
  const namesByVerdict = new Map();
  for (const { name, feasible, reasons = [] } of nodes) {
    const verdict = feasible ? "Room for this pod" : reasons.join(", ");
    namesByVerdict.set(verdict, [...(namesByVerdict.get(verdict) || []), name]);
  }
  // The list may be cut short, so the names are examples; the message has the counts.
  const lines = [...namesByVerdict].map(([verdict, names]) => {
    const examples = names.slice(0, NAMES_FOR_EACH_VERDICT).join(", ");
    const more = names.length > NAMES_FOR_EACH_VERDICT ? ", …" : "";
    return element("li", {}, `${verdict}: `, element("span", { class: "muted" }, examples + more));
  });
  return element("ul", {}, ...lines);
}
