// The dialog through which every change to the service passes.

import { createElement, formatError, getElement, setContent } from "./elements.js";
import { refreshResources, selectEntry, setNotice } from "./state.js";

/**
 * @import { Child } from "./elements.js"
 * @typedef {object} Change
 * @property {Child[]} description what the change does and drops
 * @property {() => Promise<Child[]>} [apply] makes the change and describes its outcome; absent if there is nothing to change
 */

const dialog = /** @type {HTMLDialogElement} */ (getElement("confirmation"));
const confirmButton = /** @type {HTMLButtonElement} */ (getElement("confirm"));
const cancelButton = /** @type {HTMLButtonElement} */ (getElement("cancel"));

/** Incremented for each confirmation, so that a late result cannot alter the next one. */
let currentId = 0;

/**
 * Opens the dialog, with the focus on Cancel. The description stays as it was
 * shown, whatever the page loads in the meantime.
 * @param {string} title
 * @param {string} confirmLabel
 * @param {() => Change | Promise<Change>} prepareChange
 */
export async function confirmChange(title, confirmLabel, prepareChange) {
  const id = ++currentId;
  setContent("confirmation-title", title);
  setContent("confirmation-body", "Loading…");
  setContent("confirmation-error");
  setContent("confirm", confirmLabel);
  confirmButton.disabled = true;
  cancelButton.disabled = false;
  dialog.showModal();
  try {
    const { description, apply } = await prepareChange();
    if (id !== currentId) return;
    setContent("confirmation-body", ...description);
    confirmButton.disabled = !apply;
    confirmButton.onclick = apply ? () => void applyChange(id, apply) : null;
  } catch (error) {
    if (id !== currentId) return;
    setContent("confirmation-body");
    showError(error);
  }
}

/**
 * @param {number} id
 * @param {() => Promise<Child[]>} apply
 */
async function applyChange(id, apply) {
  confirmButton.disabled = cancelButton.disabled = true;
  setContent("confirmation-error");
  try {
    const outcome = await apply();
    if (id === currentId) {
      dialog.close();
      selectEntry();
    }
    setNotice(outcome);
  } catch (error) {
    if (id === currentId) {
      confirmButton.disabled = cancelButton.disabled = false;
      showError(error);
      dialog.showModal(); // in case Escape has closed it
      cancelButton.focus();
    }
  }
  refreshResources();
}

/** @param {unknown} error */
function showError(error) {
  setContent("confirmation-error", createElement("p", "message block", formatError(error)));
}
