// One job: how it is doing, above the tab that the address names.

import { get, jobPath } from "./api.js";
import { badge, button, emptyState, facts, notice } from "./components.js";
import { el } from "./dom.js";
import { number, plural } from "./format.js";
import { healthBadge, isUnheard, jobActions, lastRun, nextRun, problemTone, schedule } from "./health.js";
import { icon } from "./icons.js";
import { Live, failure } from "./live.js";
import { jobLink } from "./route.js";
import { linkOrText } from "./values.js";

// A tab takes `{ job, query, signal }`, where `job()` is the job as last seen.
const TABS = [
  ["", "Records", async () => (await import("./records-tab.js")).recordsTab],
  ["chart", "Chart", async () => (await import("./chart-tab.js")).chartTab],
  ["cycles", "Why no alert?", async () => (await import("./cycles-tab.js")).cyclesTab],
  ["deliveries", "Deliveries", async () => (await import("./deliveries-tab.js")).deliveriesTab],
  ["settings", "Settings", async () => (await import("./settings-tab.js")).settingsTab],
];

export async function jobView({ params: [id, tabName], query, signal }) {
  const [current, , loadTab] = TABS.find(([name]) => name === tabName) ?? TABS[0];
  const body = el("div", { class: "stack" });
  const tab = await loadTab();
  let lastSeen;

  function render(job) {
    document.title = `${job.name} · SpyWeb`;
    lastSeen = job;
    body.hidden = false;
    if (!body.hasChildNodes()) body.append(tab({ job: () => lastSeen, query, signal }));
    return [heading(job), problems(job, current), tabs(job, current)];
  }

  function renderError(error) {
    body.hidden = true;
    return error.status === 404 ? noSuchJob(id) : failure(error);
  }

  const live = new Live(signal, (abort) => get(jobPath(id), {}, abort), render, renderError);
  await live.loading;
  return el("div", { class: "stack" }, live.element, body);
}

const noSuchJob = (id) => emptyState("search", "No such job", `No job has the id “${id}”. It may have been deleted.`,
  button("Go to jobs", { href: "#/" }));

function heading(job) {
  return [
    el("div", { class: "page-head job-head" },
      el("div", {},
        el("a", { class: "crumb", href: "#/" }, icon("back"), "All jobs"),
        el("div", { class: "row" }, el("h1", {}, job.name), healthBadge(job))),
      el("div", { class: "row" }, jobActions(job))),
    facts([
      ["Watches", job.url && [linkOrText(job.url), job.url_count > 1 && ` and ${number(job.url_count - 1)} more`]],
      ["Schedule", schedule(job)],
      ["Last run", [lastRun(job), job.last_round?.new > 0 && `, ${plural(job.last_round.new, "item")} to report`]],
      ["Next run", nextRun(job)],
    ]),
  ];
}

function problems(job, current) {
  const link = (tab, label) => tab !== current && el("a", { href: jobLink(job.id, tab) }, label);
  const [tab, label] = job.health === "broken" ? ["settings", "Open the settings"]
    : job.last_round?.error || job.last_round?.warning ? ["cycles", "See what happened"]
    : undelivered(job) ? ["deliveries", "See the deliveries"] : ["settings", "Open the settings"];
  return [
    job.problems.length > 0 && notice(problemTone(job), job.problems.map((problem) => el("p", {}, problem)), link(tab, label)),
    isUnheard(job) && !job.problems.length &&
      notice("quiet", "Nobody would be told if this job broke. ", link("settings", "Add an alert channel")),
  ];
}

const undelivered = ({ alerts }) => alerts.pending + alerts.held + alerts.rejected;

function tabs(job, current) {
  const waiting = undelivered(job);
  return el("nav", { class: "tabs", "aria-label": "Job" }, TABS.map(([name, label]) =>
    el("a", { href: jobLink(job.id, name), "aria-current": name === current ? "page" : undefined }, label,
      name === "deliveries" && waiting > 0 &&
        badge([number(waiting), el("span", { class: "visually-hidden" }, " undelivered")], "warn"))));
}
