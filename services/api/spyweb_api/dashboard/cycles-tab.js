// "Why no alert?": what became of the items of each cycle, and where its time went.

import { get, jobPath } from "./api.js";
import { badge, checkbox, emptyState, notice } from "./components.js";
import { disclosure } from "./disclosure.js";
import { el, svg } from "./dom.js";
import { ago, dateTime, milliseconds, number } from "./format.js";
import { Live } from "./live.js";
import { jobLink } from "./route.js";
import { linkOrText } from "./values.js";
import { endsRound, unreported, verdict } from "./verdict.js";

export function cyclesTab({ job, signal }) {
  let [eventfulOnly, openAtFirst] = [false, undefined];
  const keyOf = (cycle) => `${cycle.started_at} ${cycle.url}`;
  const onchange = (event) => {
    eventfulOnly = event.target.checked;
    live.redraw();
  };

  function render({ cycles, delivery }) {
    if (!cycles.length) return noCycles(job());
    openAtFirst ??= keyOf(cycles[0]);
    const shown = cycles.filter((cycle) => !eventfulOnly || cycle.error || cycle.warning || cycle.stored);
    return [
      el("div", { class: "row spread" },
        el("p", { class: "muted" }, "A cycle is one visit to one address. Open one to see what became of its items."),
        checkbox("Only with records or problems", { checked: eventfulOnly, onchange })),
      shown.length
        ? el("div", { class: "list" }, shown.map((cycle) =>
          disclosure(keyOf(cycle), summary(cycle, delivery), details(job().id, cycle), keyOf(cycle) === openAtFirst)))
        : emptyState("ok", "Nothing happened", "The latest cycles stored nothing, and had no problems."),
    ];
  }

  const live = new Live(signal, (abort) => get(jobPath(job().id, "/activity"), {}, abort), render);
  return live.element;
}

const noCycles = (job) => emptyState("clock", "This job has not run yet",
  job.enabled ? "Its first cycle will appear here." : "It sends no alerts while it is paused or broken.");

function summary(cycle, delivery) {
  const { label, tone, icon, why } = verdict(cycle, delivery);
  return [badge(label, tone, icon), why, ago(cycle.started_at)];
}

function details(jobId, cycle) {
  const stageErrors = cycle.stages.filter(([, , , error]) => error && !`${cycle.error} ${cycle.warning}`.includes(error));
  return [
    el("p", { class: "hint" }, linkOrText(cycle.url), ` · ${dateTime(cycle.started_at)} · took ${milliseconds(cycle.duration_ms)}`,
      cycle.alerts.length > 0 && [" · ", el("a", { href: jobLink(jobId, "deliveries") }, "See the deliveries")]),
    cycle.error && problem("bad", cycle.error),
    cycle.warning && problem("warn", cycle.warning),
    stageErrors.map(([name, , , error]) => problem("bad", `${name}: ${error}`)),
    el("div", { class: "halves" }, funnel(cycle), timings(cycle)),
    cycle.logs.length > 0 && el("section", { class: "logs" }, el("h3", {}, "Hook logs"), el("pre", {}, cycle.logs.join("\n"))),
  ];
}

/** Sets off a place in a script, such as `hooks.lua:12`. */
const problem = (tone, text) =>
  notice(tone, text.split(/(?<![\w./-])([\w./-]+\.luau?:\d+)/).map((part, index) => (index % 2 ? el("code", {}, part) : part)));

/** A bar from `start` for `length`, both as shares of the whole. */
function bar(label, start, length, figure, kind = "") {
  const percent = (share) => `${(100 * share).toFixed(2)}%`;
  const width = length > 0 ? Math.max(length, 0.008) : 0;
  const x = Math.max(0, Math.min(start, 1 - width));
  return el("div", { class: `bar ${kind}`, "data-key": label },
    el("dt", {}, label),
    el("dd", {}, svg("svg", { "aria-hidden": true },
      svg("rect", { x: percent(x), width: percent(width), height: "100%", rx: 2 })), el("span", {}, figure)));
}

function fetched(cycle) {
  if (endsRound(cycle)) return "nothing: this ends a round";
  return cycle.status ? `HTTP ${cycle.status}${cycle.unchanged ? ", unchanged" : ""}` : "no reply";
}

function funnel(cycle) {
  const whole = Math.max(cycle.matched, cycle.kept, cycle.stored, 1);
  let left = cycle.matched;
  const level = (label, count, kind) => bar(label, 0, (left = count) / whole, number(count), kind);
  const loss = (label, count) => bar(label, (left -= count) / whole, count / whole, count ? `−${number(count)}` : "0", "loss");
  const { unstored, stored, baseline } = unreported(cycle);
  return el("section", { "aria-label": "Funnel" }, el("h3", {}, "What became of the items"),
    el("dl", { class: "bars" },
      el("div", { class: "bar" }, el("dt", {}, "Fetched"), el("dd", {}, fetched(cycle))),
      level("Matched", cycle.matched),
      loss("Dropped by keywords", cycle.dropped_by_keywords),
      loss("Dropped by hooks", cycle.dropped_by_hooks),
      unstored > 0 && loss("Dropped by conditions", unstored),
      loss("Already seen", cycle.already_seen),
      level("Stored", cycle.stored),
      (stored > 0 || !unstored) && loss("Dropped by conditions", stored),
      baseline > 0 && loss("Silent first run", baseline),
      level("To report", cycle.new),
      level("Delivered", cycle.delivered, "good")));
}

function timings({ stages, duration_ms: took }) {
  const whole = Math.max(took, ...stages.map(([, start, length]) => start + length), 0.001);
  return el("section", { "aria-label": "Timings" }, el("h3", {}, "Where the time went"),
    el("dl", { class: "bars" }, stages.map(([name, start, length, error]) =>
      bar(error ? `${name} (failed)` : name, start / whole, length / whole, milliseconds(length), error ? "bad" : ""))));
}
