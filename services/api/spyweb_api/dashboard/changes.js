// Shows how a value has changed.

import { badge } from "./components.js";
import { diffRows } from "./diff.js";
import { el } from "./dom.js";
import { number, plural } from "./format.js";
import { icon } from "./icons.js";

const EVENTS = {
  new: ["New", "good", "plus"],
  changed: ["Changed", "info", "refresh"],
  gone: ["Gone", "quiet", "close"],
  back: ["Back", "warn", "check"],
};
const CONTEXT_LETTERS = 40;
const MOST_KEPT = 100;
const PERCENT = new Intl.NumberFormat([], { style: "percent", maximumFractionDigits: 1 });

export const EVENT_LABELS = Object.entries(EVENTS).map(([event, [label]]) => [event, label]);
export const eventBadge = (event) => badge(...EVENTS[event]);

/** How far a number has moved: as a share of the old one, if that means anything. */
export function movement(old, fresh) {
  if (old === fresh) return null;
  const size = old > 0 ? PERCENT.format(Math.abs(fresh / old - 1)) : number(+Math.abs(fresh - old).toPrecision(12));
  const way = fresh < old ? "down" : "up";
  return el("span", { class: `movement ${way}` }, icon(way), el("span", { class: "visually-hidden" }, `${way} `), size);
}

// A live page draws the same records again and again, and long texts are slow to compare.
const compared = new Map();

function rowsOf(old, fresh) {
  const key = JSON.stringify([old, fresh]);
  if (compared.size > MOST_KEPT) compared.clear();
  if (!compared.has(key)) compared.set(key, diffRows(old, fresh));
  return compared.get(key);
}

const marked = (parts, side, tag) => parts.map((part) => part[side] && (part.same ? part[side] : el(tag, {}, part[side])));

const pair = (tag, old, fresh) => [el(tag, {}, old), el(tag, { class: "after" }, fresh)];
const columns = (titles, rows) => el("div", { class: "diff" }, pair("h3", ...titles), rows);
const TITLES = ["Before", "After"];

export const beforeAndAfter = (old, fresh) => columns(TITLES, pair("p", old, fresh));

export const sideBySide = (old, fresh, titles = TITLES) => columns(titles, rowsOf(old, fresh).map((row) =>
  (row.skipped
    ? el("p", { class: "skipped" }, `${plural(row.skipped, "line")} unchanged`)
    : pair("p", marked(row.parts, "old", "del"), marked(row.parts, "fresh", "ins")))));

function shortened(text, isFirst, isLast) {
  if (text.length <= 2 * CONTEXT_LETTERS) return text;
  const start = isFirst ? "" : text.slice(0, CONTEXT_LETTERS).replace(/\s\S*$/, "");
  const end = isLast ? "" : text.slice(-CONTEXT_LETTERS).replace(/^\S*\s/, "");
  return `${start} … ${end}`.toWellFormed();
}

/** Only the changed lines, with the old and new words in one run of text. */
export function inlineDiff(old, fresh) {
  const piece = (part, index, parts) => (part.same
    ? shortened(part.old, index === 0, index === parts.length - 1)
    : [part.old && el("del", {}, part.old), part.fresh && el("ins", {}, part.fresh)]);
  return rowsOf(old, fresh).filter((row) => row.parts?.some((part) => !part.same))
    .map((row) => el("p", { class: "inline-diff" }, row.parts.map(piece)));
}
