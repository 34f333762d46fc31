// A job's alerts, and each attempt to deliver them.

import { get, jobPath, post, send } from "./api.js";
import { badge, button, emptyState, table } from "./components.js";
import { disclosure } from "./disclosure.js";
import { el } from "./dom.js";
import { ago, dateTime, plural } from "./format.js";
import { Live, refreshAll } from "./live.js";
import { openDialog, toast } from "./overlays.js";
import { Cursors } from "./paging.js";
import { jobLink } from "./route.js";

const STATES = {
  delivered: ["Delivered", "good", "ok"],
  pending: ["Pending", "info", "clock"],
  held: ["Held", "warn", "paused"],
  rejected: ["Rejected", "bad", "failed"],
  discarded: ["Discarded", "quiet", "trash"],
};
const OUTCOMES = { delivered: "Delivered", retry: "Failed", rejected: "Rejected", too_large: "Too large" };

export function deliveriesTab({ job, signal }) {
  const { id } = job();
  const cursors = new Cursors();
  const render = ({ alerts, next_cursor: next }) => [
    alerts.length
      ? el("div", { class: "list" }, alerts.map((alert) => disclosure(alert.key, summary(alert), details(id, alert))))
      : emptyState("send", "No alerts yet", "Each alert appears here, with every attempt to deliver it.",
        button("Why no alert?", { href: jobLink(id, "cycles") })),
    cursors.pager(next, () => live.refresh()),
  ];
  const live = new Live(signal, (abort) => get(jobPath(id, "/deliveries"), { cursor: cursors.current }, abort), render);
  return live.element;
}

function summary(alert) {
  const what = alert.item_count === null ? "A notice" : plural(alert.item_count, "item");
  const aside = [alert.attempts > 1 && plural(alert.attempts, "attempt"), alert.state !== "delivered" && alert.error];
  return [
    badge(...STATES[alert.state]),
    [`${what} for `, el("strong", {}, alert.destination), aside.map((text) => text && el("span", { class: "muted" }, ` · ${text}`))],
    ago(alert.created_at),
  ];
}

function details(jobId, alert) {
  const path = jobPath(jobId, `/deliveries/${encodeURIComponent(alert.key)}`);
  const isWaiting = !["delivered", "discarded"].includes(alert.state);
  return [
    alert.log.length ? attempts(alert.log) : el("p", { class: "muted" }, alert.error ?? "It has not been tried yet."),
    el("div", { class: "row" },
      alert.can_resend && button("Send again", { kind: "small", icon: "send", "data-key": "resend", onclick: () => resend(path) }),
      button("Show the message", { kind: "small", onclick: () => showPayload(path) }),
      isWaiting && button("Discard", { kind: "small danger", "data-key": "discard", onclick: () => askToDiscard(path) })),
  ];
}

const attempts = (log) => table([
  { label: "Attempt", class: "tight", cell: ({ at }) => dateTime(at) },
  { label: "Outcome", class: "tight", cell: ({ outcome }) => OUTCOMES[outcome] ?? outcome },
  { label: "Cause", cell: ({ error }) => error },
], log);

async function resend(path) {
  await post(`${path}/resend`);
  toast("The alert is on its way again.");
  await refreshAll();
}

function askToDiscard(path) {
  const onclick = async () => {
    await send("DELETE", path);
    dialog.close();
    toast("The alert is discarded.");
    await refreshAll();
  };
  const dialog = openDialog("Discard this alert?", el("p", {}, "It will not be delivered. Its records stay."),
    el("div", { class: "row actions" },
      button("Cancel", { onclick: () => dialog.close() }), button("Discard", { kind: "danger", onclick })));
}

function indented(text) {
  try {
    return JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return text;
  }
}

async function showPayload(path) {
  const { payload } = await get(path);
  const unseen = "It is not shown, since it was left to the job's before_webhook hook, which may put a secret in it.";
  openDialog("Message", payload ? el("pre", {}, indented(payload)) : el("p", { class: "muted" }, unseen))
    .classList.add("wide");
}
