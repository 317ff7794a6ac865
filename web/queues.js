// The queue tree, with each queue's usage against its guarantee and maximum.

import { getAll } from "./api.js";
import { chosen, toggle, watch } from "./choices.js";
import { byId, element, onClick, render } from "./dom.js";
import * as format from "./format.js";
import { poll } from "./poll.js";
import { badge, emptyRow, meter } from "./widgets.js";

/** @typedef {import("./cluster.js").Cluster} Cluster */
/** @typedef {import("./types.js").Queue} Queue */

const ROWS_AT_A_TIME = 100;
const list = byId("queue-list", HTMLElement);

/** @type {Set<string>} The paths of the queues whose children are hidden. */
const folded = new Set();

/** @param {Cluster} cluster */
export function startQueues(cluster) {
  /** @type {Queue[]} */
  let queues = [];
  let mostRows = ROWS_AT_A_TIME;

  function show() {
    const visible = unfolded(queues);
    const rest = visible.length - mostRows;
    const more = element("button", { type: "button", "data-more": "" }, "Show more queues");
    render(list, [
      ...visible.slice(0, mostRows).map((queue) => row(queue, cluster)),
      rest > 0 && element("li", { class: "empty", "data-key": "" }, more),
      queues.length === 0 && emptyRow("There are no queues yet."),
    ]);
  }

  poll(2000, () => getAll("queues"), (loaded) => {
    queues = loaded;
    show();
  });
  watch(["resource", "queue"], show);
  onClick(list, "data-queue", (path) => toggle("queue", path));
  onClick(list, "data-fold", (path) => {
    if (!folded.delete(path)) {
      folded.add(path);
    }
    show();
  });
  onClick(list, "data-more", () => {
    mostRows += ROWS_AT_A_TIME;
    show();
  });
}

/** @param {Queue[]} queues Each is followed by all that are beneath it. */
function unfolded(queues) {
  let foldDepth = Infinity;
  return queues.filter((queue) => {
    if (queue.depth > foldDepth) {
      return false;
    }
    foldDepth = folded.has(queue.path) ? queue.depth : Infinity;
    return true;
  });
}

/**
 * @param {Queue} queue
 * @param {Cluster} cluster
 */
function row(queue, cluster) {
  const indent = () => element("span", { class: "indent" });
  const fold = element("button", {
    type: "button",
    class: "plain",
    "data-fold": queue.path,
    "aria-expanded": String(!folded.has(queue.path)),
    "aria-label": `Queues in ${queue.path}`,
  });
  // Whatever limits the queue is shown too, since it may be why the queue's jobs wait.
  const limited = Object.keys({ ...queue.guaranteed, ...queue.maximum });
  const resources = new Set([cluster.resource(), ...limited]);

  return element(
    "li",
    { class: queue.path === chosen("queue") ? "queue chosen" : "queue", "data-key": queue.path },
    ...Array.from({ length: queue.depth }, indent),
    queue.leaf ? indent() : fold,
    element("div", {}, title(queue), ...[...resources].map((name) => share(queue, name, cluster))),
  );
}

/** @param {Queue} queue */
function title(queue) {
  const waiting = `${format.counted(queue.waitingPods, "pod")} waiting`;
  const chooser = element(
    "button",
    {
      type: "button",
      class: "plain clipped",
      title: `Show the jobs of ${queue.path}`,
      "data-queue": queue.path,
      "aria-pressed": String(queue.path === chosen("queue")),
    },
    queue.name,
  );
  return element(
    "div",
    { class: "line" },
    chooser,
    queue.draining && badge("Draining", "bad"),
    queue.waitingPods > 0 && badge(waiting, "waiting"),
    element("span", { class: "end" }, format.counted(queue.runningJobs, "job")),
  );
}

/**
 * @param {Queue} queue
 * @param {string} resource
 * @param {Cluster} cluster
 */
function share(queue, resource, cluster) {
  const used = queue.used[resource] || 0;
  const guarantee = queue.guaranteed[resource];
  const maximum = queue.maximum[resource];
  const ceiling = maximum === undefined ? cluster.summary.capacity[resource] || 0 : maximum;
  const scale = Math.max(ceiling, used, guarantee || 0);
  const notes = [
    resource.replace(/^.*\//, ""),
    guarantee !== undefined && `${format.amount(resource, guarantee)} guaranteed`,
    maximum !== undefined && `max ${format.amount(resource, maximum)}`,
  ];
  return element(
    "div",
    { class: "share", title: resource },
    meter({ scale, used, pending: queue.pending[resource], guarantee, maximum }),
    element(
      "span",
      {},
      element("strong", {}, format.amount(resource, used)),
      ` ${notes.filter(Boolean).join(" · ")}`,
    ),
  );
}
