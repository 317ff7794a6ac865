// The bearer token, which lives in sessionStorage and goes only to berth.

import { byId } from "./dom.js";

const KEY = "berth.token";
const dialog = byId("sign-in", HTMLDialogElement);
const input = byId("token", HTMLInputElement);

/** @type {(() => void)[]} */
const waiters = [];

export function storedToken() {
  return sessionStorage.getItem(KEY);
}

/**
 * Resolves once the user has given one.
 * @param {string} refusal Why the last one was refused, if there was one.
 * @returns {Promise<void>}
 */
export function askForToken(refusal) {
  if (!dialog.open) {
    byId("refusal", HTMLElement).textContent = refusal;
    dialog.showModal();
  }
  return new Promise((resolve) => waiters.push(resolve));
}

byId("sign-in-form", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem(KEY, input.value.trim());
  input.value = "";
  dialog.close();
});

// After Escape the requests are refused again, which brings the dialog back.
dialog.addEventListener("close", () => waiters.splice(0).forEach((resolve) => resolve()));
