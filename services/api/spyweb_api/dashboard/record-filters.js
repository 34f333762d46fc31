// What records are filtered by: kept in the address, shown as chips, and added in a dialog.

import { button, field, select } from "./components.js";
import { el, fill } from "./dom.js";
import { openDialog } from "./overlays.js";
import { valueOf } from "./record.js";

export const filtersOf = (query) => ({
  q: query.get("q") ?? "",
  event: query.get("event") ?? "",
  field: query.getAll("field"),
  hash: query.get("hash") ?? "",
  from: query.get("from") ?? "",
  to: query.get("to") ?? "",
});

export const isFiltered = ({ q, event, field, hash, from, to }) => [q, event, ...field, hash, from, to].some(Boolean);

/** Days are the viewer's own, and both ends count. */
function midnight(day, daysLater) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toJSON();
}

export const apiFilters = ({ q, event, field, hash, from, to }) =>
  ({ q, event, field, hash, since: from && midnight(from, 0), until: to && midnight(to, 1) });

export function filterChips(state, change) {
  const chip = (label, without) => button(label, {
    kind: "small chip",
    icon: "close",
    "aria-label": `Remove the filter: ${label}`,
    onclick: () => change(without),
  });
  return [
    state.hash && chip("One item", { hash: "" }),
    state.field.map((pair) => chip(pair.replace(":", " is "), { field: state.field.filter((other) => other !== pair) })),
    state.from && chip(`From ${state.from}`, { from: "" }),
    state.to && chip(`To ${state.to}`, { to: "" }),
  ];
}

export function askForFilter({ records = [], fields = [] } = {}, state, change) {
  const known = el("datalist", { id: "known-values" });
  const suggest = () => {
    const values = new Set(records.map((record) => valueOf(record, { name: name.value })));
    fill(known, [...values].filter((text) => text.length < 80).map((text) => el("option", { value: text })));
  };
  const name = select(fields.map((each) => [each.name, each.name]), undefined, { onchange: suggest });
  const value = el("input", { list: known.id, autocomplete: "off" });
  const [from, to] = [state.from, state.to].map((day) => el("input", { type: "date", value: day }));
  const onsubmit = () => {
    const others = state.field.filter((pair) => !pair.startsWith(`${name.value}:`));
    change({ field: value.value ? [...others, `${name.value}:${value.value}`] : state.field, from: from.value, to: to.value });
  };
  suggest();
  openDialog("Filter records", el("form", { class: "stack", method: "dialog", onsubmit },
    el("div", { class: "columns" }, field("Field", name), field("Is exactly", value)), known,
    el("div", { class: "columns" }, field("Found from", from), field("Found up to", to)),
    el("div", { class: "row actions" }, button("Apply", { kind: "primary", type: "submit" }))));
  name.focus();
}
