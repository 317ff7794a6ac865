// Keeps panels fresh without burdening berth: a panel's next request waits for its last, a slow
// answer slows the pace, and a hidden or paused page asks for nothing.

import { byId } from "./dom.js";

/** A panel rests for at least this many times as long as its last refresh took. */
const REST_FACTOR = 4;
const LONGEST_REST_MS = 30000;

const pause = byId("pause", HTMLButtonElement);
const banner = byId("problem", HTMLElement);

/** @type {Set<() => void>} */
const due = new Set();
/** @type {Map<unknown, string>} */
const problems = new Map();
let paused = false;

/**
 * Loads and shows, now and then again. The result does so at once, even when paused, and drops an
 * answer that is on its way.
 * @template Data
 * @param {number} intervalMs
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => void} show
 * @returns {() => void}
 */
export function poll(intervalMs, load, show) {
  let latest = 0;
  let timer = 0;

  async function refresh() {
    const turn = ++latest;
    const started = performance.now();
    clearTimeout(timer);
    due.delete(refresh);
    try {
      const data = await load();
      if (turn !== latest) {
        return;
      }
      show(data);
      problems.delete(refresh);
    } catch (error) {
      if (turn !== latest) {
        return;
      }
      problems.set(refresh, error instanceof Error ? error.message : String(error));
    }
    showProblems();
    scheduleNext(performance.now() - started);
  }

  /** @param {number} tookMs */
  function scheduleNext(tookMs) {
    const rest = Math.min(REST_FACTOR * tookMs, LONGEST_REST_MS);
    timer = setTimeout(() => {
      due.add(refresh);
      runDue();
    }, Math.max(intervalMs, rest));
  }

  refresh();
  return refresh;
}

function runDue() {
  if (!paused && !document.hidden) {
    [...due].forEach((refresh) => refresh());
  }
}

function showProblems() {
  const causes = [...new Set(problems.values())].join("; ");
  const text = causes && `What you see may be out of date: ${causes}. Trying again.`;
  banner.hidden = !text;
  if (banner.textContent !== text) {
    banner.textContent = text;
  }
}

document.addEventListener("visibilitychange", runDue);
pause.addEventListener("click", () => {
  paused = !paused;
  pause.setAttribute("aria-pressed", String(paused));
  runDue();
});
