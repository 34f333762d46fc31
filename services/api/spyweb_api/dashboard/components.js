// The parts that every page is made of. A tone is good, warn, bad, info or quiet.

import { el } from "./dom.js";
import { icon } from "./icons.js";
import { toast } from "./overlays.js";

const TONE_ICONS = { good: "ok", warn: "alert", bad: "failed", info: "info", quiet: "info" };

/** Marks a control busy while `action` runs, and tells the user if it fails. */
export async function whileBusy(control, action) {
  if (control.hasAttribute("aria-busy")) return;
  // Not `disabled`, which would take the keyboard's focus away.
  control.setAttribute("aria-busy", true);
  try {
    await action();
  } catch (error) {
    if (error.name !== "AbortError") toast(error.message, "bad");
  } finally {
    control.removeAttribute("aria-busy");
  }
}

/**
 * `kind` holds any of primary, danger, ghost, small and icon-only. With `href` it is a link.
 * `onclick` may be async. Other options become attributes.
 */
export function button(label, { kind = "", icon: name, onclick, ...attributes } = {}) {
  const own = {
    class: `button ${kind}`,
    type: attributes.href ? undefined : "button",
    title: kind.includes("icon-only") ? label : undefined,
    onclick: onclick && ((event) => whileBusy(event.currentTarget, () => onclick(event))),
  };
  return el(attributes.href ? "a" : "button", { ...own, ...attributes }, name && icon(name), el("span", {}, label));
}

export const field = (label, control, hint) =>
  el("div", { class: "field" },
    el("label", {}, el("span", { class: "label" }, label), control), hint && el("p", { class: "hint" }, hint));

// Text given as a child would become part of the label around it.
export const textArea = (value, attributes) =>
  Object.assign(el("textarea", { spellcheck: "false", autocapitalize: "off", ...attributes }), { value });

export const checkbox = (label, attributes) =>
  el("label", { class: "check" }, el("input", { type: "checkbox", ...attributes }), el("span", {}, label));

/** `options` are pairs of a value and its label. */
export const select = (options, chosen, attributes = {}) =>
  el("select", attributes, options.map(([value, label]) =>
    el("option", { value, selected: value === chosen, "data-key": value }, label)));

export const searchBox = (label, attributes) =>
  el("div", { class: "search" }, icon("search"),
    el("input", { type: "search", "aria-label": label, placeholder: label, maxlength: 200, "aria-keyshortcuts": "/", ...attributes }));

export const badge = (label, tone = "quiet", iconName) =>
  el("span", { class: `badge ${tone}` }, iconName && icon(iconName), label);

export const notice = (tone, ...content) =>
  el("div", { class: `notice ${tone}` }, icon(TONE_ICONS[tone]), el("div", {}, content));

export const emptyState = (iconName, title, text, ...actions) =>
  el("div", { class: "empty" }, icon(iconName), el("h2", {}, title), el("p", {}, text),
    el("div", { class: "row" }, actions));

export const loading = (label = "Loading") =>
  el("div", { class: "loading" }, el("span", { class: "spinner" }), `${label}…`);

export const pageHead = (title, subtitle, ...actions) =>
  el("div", { class: "page-head" },
    el("div", {}, el("h1", {}, title), subtitle && el("p", { class: "muted" }, subtitle)),
    el("div", { class: "row" }, actions));

export const card = (title, ...content) =>
  el("section", { class: "card" }, title && el("h2", {}, title), content);

/** Pairs of a name and a value; those with no value are left out. */
export const facts = (pairs) =>
  el("dl", { class: "facts" }, pairs.filter(([, value]) => value || value === 0).map(([name, value]) =>
    el("div", { "data-key": name }, el("dt", {}, name), el("dd", {}, value))));

/**
 * A column is `{ label, cell(row), class, head, sort }`; `head` is shown in the label's place.
 * On a phone each row becomes a card of labelled values.
 */
export function table(columns, rows, { key, class: name = "" } = {}) {
  const heading = (column) =>
    el("th", { scope: "col", class: column.class, "aria-sort": column.sort }, column.head ?? column.label);
  const line = (row) => el("tr", { "data-key": key?.(row) }, columns.map((column) =>
    el("td", { class: column.class, "data-label": column.label }, column.cell(row))));
  return el("div", { class: `table ${name}` },
    el("table", {}, el("thead", {}, el("tr", {}, columns.map(heading))), el("tbody", {}, rows.map(line))));
}
