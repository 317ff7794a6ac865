// Requests to /api/v1. Paths are relative, so the page works behind a proxy's prefix.

import { askForToken, storedToken } from "./token.js";

/** @typedef {Record<string, string | number | null>} Query Null and "" are left out. */

const PAGE_SIZE = 1000;
const TIMEOUT_MS = 30000;

class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Asks for a token, and tries again, for as long as berth wants one.
 * @param {string[]} path
 * @param {Query} query
 * @returns {Promise<any>}
 */
export async function get(path, query = {}) {
  const url = new URL(`api/v1/${path.map(encodeURIComponent).join("/")}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value !== null && value !== "") {
      url.searchParams.set(name, String(value));
    }
  }
  for (;;) {
    const token = storedToken();
    const response = await send(url, token);
    const body = await response.json().catch(() => null);
    if (response.ok && body) {
      return body;
    }
    const cause = (body && body.error) || `no usable answer (status ${response.status})`;
    const wantsToken = response.status === 401 || (response.status === 403 && token);
    if (!wantsToken) {
      throw new ApiError(response.status, cause);
    }
    if (token === storedToken()) {
      await askForToken(token ? cause : "");
    }
  }
}

/**
 * As get, but null if the object is gone.
 * @param {string[]} path
 * @param {Query} query
 * @returns {Promise<any>}
 */
export function getIfThere(path, query = {}) {
  return get(path, query).catch((error) => {
    if (error instanceof ApiError && error.status === 404) {
      return null;
    }
    throw error;
  });
}

/**
 * Every item of a paged list.
 * @param {string} list
 * @param {Query} query
 * @returns {Promise<any[]>}
 */
export async function getAll(list, query = {}) {
  const items = [];
  let cursor = null;
  do {
    /** @type {import("./types.js").List<any>} */
    const page = await get([list], { ...query, limit: PAGE_SIZE, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/**
 * @param {URL} url
 * @param {string | null} token
 */
function send(url, token) {
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(), TIMEOUT_MS);
  return fetch(url, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    cache: "no-store",
    signal: deadline.signal,
  }).catch(() => {
    throw new ApiError(0, "berth does not answer");
  });
}
