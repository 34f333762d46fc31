// What appears above the page: toasts and dialogs.

import { el } from "./dom.js";
import { icon } from "./icons.js";

const TOAST_MS = { good: 4000, bad: 10000 };

export function toast(message, tone = "good") {
  const element = el("div", { class: `toast ${tone}` }, icon(tone === "good" ? "ok" : "failed"), message);
  // An open dialog covers the page, and hides it from screen readers.
  (document.querySelector("dialog[open] .toasts") ?? document.getElementById("toasts")).append(element);
  setTimeout(() => element.remove(), TOAST_MS[tone]);
}

/** Opens a modal dialog, which leaves the page when it is closed. */
export function openDialog(title, ...content) {
  const close = () => dialog.close();
  const dialog = el("dialog", { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    el("header", {}, el("h2", {}, title),
      el("button", { class: "button ghost icon-only", "aria-label": "Close", onclick: close }, icon("close"))),
    el("div", { class: "stack" }, content),
    el("div", { class: "toasts", role: "status" }));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
}
