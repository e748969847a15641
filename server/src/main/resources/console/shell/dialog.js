import { html } from "../view/dom.js";

/**
 * A modal dialog, which Escape or a click beside it closes.
 * @param {string} label
 * @param {import("../view/dom.js").Content[]} content
 * @returns {HTMLDialogElement}
 */
export function openDialog(label, ...content) {
  const dialog = html("dialog", { "aria-label": label }, html("div", "", ...content));
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
