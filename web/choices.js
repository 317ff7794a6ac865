// What the user has chosen to look at. It lives in the address's fragment, so a view can be
// reloaded or sent to someone.

/** @typedef {"resource" | "group" | "node" | "queue" | "state" | "search" | "job"} Choice */

/** @type {{names: Choice[], react: () => void}[]} */
const watchers = [];
let choices = fromAddress();

/**
 * @param {Choice} name
 * @returns {string} Empty if nothing is chosen.
 */
export function chosen(name) {
  return choices.get(name) || "";
}

/**
 * @param {Choice} name
 * @param {string} value
 */
export function choose(name, value) {
  const next = new URLSearchParams(choices);
  if (value) {
    next.set(name, value);
  } else {
    next.delete(name);
  }
  history.replaceState(null, "", `#${next}`);
  adopt(next);
}

/**
 * Chooses the value, or nothing if it is chosen already.
 * @param {Choice} name
 * @param {string} value
 */
export function toggle(name, value) {
  choose(name, chosen(name) === value ? "" : value);
}

/**
 * @param {Choice[]} names
 * @param {() => void} react Called after any of them changes.
 */
export function watch(names, react) {
  watchers.push({ names, react });
}

function fromAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {URLSearchParams} next */
function adopt(next) {
  const previous = choices;
  choices = next;
  for (const { names, react } of watchers) {
    if (names.some((name) => previous.get(name) !== next.get(name))) {
      react();
    }
  }
}

window.addEventListener("hashchange", () => adopt(fromAddress()));
