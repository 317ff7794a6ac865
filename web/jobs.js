// The table of jobs and gangs. berth filters and pages it, so its cost is that of one page.

import { get } from "./api.js";
import { choose, chosen, toggle, watch } from "./choices.js";
import { byId, element, onClick, render } from "./dom.js";
import * as format from "./format.js";
import { describeJob, loadJobDetail } from "./job_detail.js";
import { poll } from "./poll.js";
import { badge, clipped } from "./widgets.js";

/** @typedef {import("./types.js").Job} Job */
/** @typedef {import("./job_detail.js").JobDetail} JobDetail */

const PAGE_SIZE = 25;
const TYPING_PAUSE_MS = 200;
const COLUMNS = ["Job", "Queue", "Pods placed", "State", "Waiting"];

const table = byId("job-table", HTMLTableElement);
const search = byId("search", HTMLInputElement);
const states = byId("job-states", HTMLElement);
const queueFilter = byId("queue-filter", HTMLButtonElement);
const previous = byId("previous-jobs", HTMLButtonElement);
const next = byId("next-jobs", HTMLButtonElement);

/** @type {{items: Job[], next: string | null, total: number | null}} */
let page = { items: [], next: null, total: 0 };
/** @type {JobDetail | null} */
let detail = null;
/** @type {string[]} The cursor of each page after the first, up to the one shown. */
let trail = [];

export function startJobs() {
  const refreshDetail = poll(5000, () => loadJobDetail(openedJob()), (loaded) => {
    detail = loaded;
    showTable();
  });
  const refresh = poll(2000, loadPage, (loaded) => {
    page = loaded;
    showTable();
    showPaging();
    const job = openedJob();
    if (job && !(detail && detail.id === job.id && detail.examplePod === job.examplePod)) {
      refreshDetail();
    }
  });

  watch(["job"], () => {
    showTable();
    refreshDetail();
  });
  watch(["queue", "state", "search"], () => {
    trail = [];
    showFilters();
    refresh();
  });
  onClick(table, "data-job", (id) => toggle("job", id));
  listenToFilters();
  listenToPaging(refresh);
  showFilters();
}

function listenToFilters() {
  let typing = 0;
  search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => choose("search", search.value.trim()), TYPING_PAUSE_MS);
  });
  onClick(states, "data-state", (state) => choose("state", state));
  queueFilter.addEventListener("click", () => {
    choose("queue", "");
    search.focus();
  });
}

/** @param {() => void} refresh */
function listenToPaging(refresh) {
  previous.addEventListener("click", () => {
    trail.pop();
    refresh();
  });
  next.addEventListener("click", () => {
    if (page.next && !trail.includes(page.next)) {
      trail.push(page.next);
      refresh();
    }
  });
}

function chosenState() {
  return chosen("state") || "waiting";
}

function openedJob() {
  return page.items.find((job) => job.id === chosen("job"));
}

function loadPage() {
  return get(["jobs"], {
    queue: chosen("queue"),
    state: chosenState() === "all" ? null : chosenState(),
    search: chosen("search"),
    limit: PAGE_SIZE,
    cursor: trail[trail.length - 1] || null,
  });
}

function showFilters() {
  for (const button of states.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.dataset.state === chosenState()));
  }
  if (document.activeElement !== search) {
    search.value = chosen("search");
  }
  queueFilter.hidden = !chosen("queue");
  queueFilter.textContent = `× ${chosen("queue")}`;
  queueFilter.setAttribute("aria-label", `Stop showing only ${chosen("queue")}`);
}

function showPaging() {
  const isEmpty = page.items.length === 0;
  const note = byId("no-jobs", HTMLElement);
  const kind = chosenState() === "all" ? "jobs" : `${chosenState()} jobs`;
  const isNarrowed = chosen("queue") || chosen("search");
  note.hidden = !isEmpty;
  note.textContent = `No ${trail.length > 0 ? "more " : ""}${kind}${isNarrowed ? " match" : ""}.`;

  // berth doesn't count a search over very many jobs.
  byId("job-count", HTMLElement).textContent = page.total === null ? "" : format.number(page.total);
  byId("job-pages", HTMLElement).hidden = trail.length === 0 && !page.next;
  byId("job-range", HTMLElement).textContent = `Page ${trail.length + 1}`;
  // A button that is really disabled would drop the focus.
  previous.setAttribute("aria-disabled", String(trail.length === 0));
  next.setAttribute("aria-disabled", String(!page.next));
}

function showTable() {
  const titles = COLUMNS.map((title) => element("th", { scope: "col" }, title));
  const head = page.items.length > 0 && element("thead", {}, element("tr", {}, ...titles));
  render(table, [head, ...page.items.map(jobRows)]);
}

/** @param {Job} job */
function jobRows(job) {
  const isOpen = job.id === chosen("job");
  const explanation = isOpen && describeJob(job, detail && detail.id === job.id ? detail : null);
  const wholeRow = { class: "explanation", colspan: COLUMNS.length };
  return element(
    "tbody",
    { "data-key": job.id, class: isOpen ? "opened" : null },
    element("tr", { class: "job", "data-job": job.id }, ...jobCells(job, isOpen)),
    explanation && element("tr", {}, element("td", wholeRow, explanation)),
  );
}

/**
 * @param {Job} job
 * @param {boolean} isOpen
 */
function jobCells(job, isOpen) {
  const name = job.name ? `${job.namespace}/${job.name}` : `${job.namespace} (bare pods)`;
  const opener = element(
    "button",
    { type: "button", class: "plain clipped", title: name, "aria-expanded": String(isOpen) },
    name,
  );
  const cells = [
    [opener, job.gang && badge("gang", "accent")],
    [clipped((job.queue || "none").replace(/^root\./, ""))],
    [format.amountOf("pods", job.placedPods, job.placedPods + job.waitingPods)],
    [stateBadge(job), clipped(job.message || "")],
  ];
  const waited = job.waitingSince && format.duration(format.secondsSince(job.waitingSince));
  return [
    ...cells.map((parts) => element("td", {}, element("div", { class: "line" }, ...parts))),
    element("td", { class: "muted" }, waited),
  ];
}

/** @param {Job} job */
function stateBadge(job) {
  const state = format.words(job.state);
  if (state === "Rejected" || state === "Failed") {
    return badge(state, "bad");
  }
  if (job.waitingPods > 0) {
    return badge(format.words(job.reason || "Waiting"), "waiting");
  }
  return badge(state, state === "Running" ? "good" : "");
}
