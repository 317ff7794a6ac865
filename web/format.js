// Numbers, amounts and times as words.

/** @typedef {import("./types.js").Resources} Resources */

const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const ROUNDED = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const CLOCK = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/** How far berth's clock is ahead of the browser's, in milliseconds. */
let clockOffset = 0;

/** @param {number} value */
export function number(value) {
  return NUMBER.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Rounds so that only nothing is 0% and only everything is 100%.
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const rounded = whole > 0 ? Math.round((100 * part) / whole) : 0;
  return `${part > 0 && part < whole ? Math.min(Math.max(rounded, 1), 99) : rounded}%`;
}

/**
 * @param {string} resource
 * @param {number} value
 */
export function amount(resource, value) {
  if (value === 0 || !/^(memory|ephemeral-storage|hugepages-.*)$/.test(resource)) {
    return (value < 10 ? NUMBER : ROUNDED).format(value);
  }
  const power = Math.min(Math.max(Math.floor(Math.log2(value) / 10), 0), BYTE_UNITS.length - 1);
  return `${ROUNDED.format(value / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

/**
 * Such as "3 of 8".
 * @param {string} resource
 * @param {number} part
 * @param {number} whole
 */
export function amountOf(resource, part, whole) {
  return `${amount(resource, part)} of ${amount(resource, whole)}`;
}

/**
 * Such as "4 cpu, 16 GiB memory". The count of pods is left out.
 * @param {Resources} resources
 */
export function amounts(resources) {
  return Object.entries(resources)
    .filter(([resource, value]) => value > 0 && resource !== "pods")
    .map(([resource, value]) => `${amount(resource, value)} ${resource}`)
    .join(", ");
}

/**
 * Such as "a, b and 7 more".
 * @param {string[]} names The first few.
 * @param {number} total
 */
export function someOf(names, total) {
  const rest = total - names.length;
  return names.join(", ") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

/**
 * "WaitingForVictims" and "never-fits" become "Waiting for victims" and "Never fits".
 * @param {string} identifier
 */
export function words(identifier) {
  const spaced = identifier.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_]/g, " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1).toLowerCase();
}

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const minutes = Math.floor(whole / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) {
    return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  }
  if (hours > 0) {
    return `${hours}h ${minutes % 60}m`;
  }
  return minutes > 0 ? `${minutes}m ${whole % 60}s` : `${whole}s`;
}

/** @param {string} now berth's time, so that ages are right even if the browser's is wrong. */
export function setClock(now) {
  clockOffset = Date.parse(now) - Date.now();
}

/** @param {string} time */
export function secondsSince(time) {
  return (Date.now() + clockOffset - Date.parse(time)) / 1000;
}

/** @param {string} time */
export function timeOfDay(time) {
  return CLOCK.format(Date.parse(time));
}
