// The services that are alive, and the work that waits for them.

import { get } from "./api.js";
import { badge, notice, pageHead, table } from "./components.js";
import { el } from "./dom.js";
import { number, plural } from "./format.js";
import { icon } from "./icons.js";
import { Live } from "./live.js";

// What each role does, and what follows when none is alive.
const ROLES = {
  scheduler: ["Starts rounds and deliveries when they are due", "no job starts"],
  fetcher: ["Fetches pages, drives browsers and sends alerts", "no page is fetched and no alert is sent"],
  hookrunner: ["Runs the jobs that have Lua hooks", "jobs with hooks wait"],
  store: ["Keeps records, alerts and job files", "nothing is saved"],
  api: ["Serves this dashboard and the REST API", null],
};

export const clusterView = ({ signal }) => new Live(signal, (abort) => get("/api/cluster", {}, abort), page).element;

function page({ clustered, services, backlog, browsers }) {
  const missing = clustered ? Object.keys(ROLES).filter((role) => !services.some((each) => each.role === role)) : [];
  const tile = (name, label, value) => el("div", { class: "tile info" }, el("span", {}, icon(name), label), " ", el("strong", {}, number(value)));
  const rows = Object.keys(ROLES).flatMap((role) => {
    const members = services.filter((service) => service.role === role);
    return members.length ? members : [{ role, isMissing: clustered, active: true }];
  });
  return [
    pageHead("Services", clustered
      ? `A cluster of ${plural(services.length, "process", "processes")} on ${plural(new Set(services.map(({ host }) => host)).size, "host")}.`
      : "All five run in this one process."),
    missing.map((role) => ROLES[role][1] && notice("bad", el("strong", {}, `No ${role} is running, `), `so ${ROLES[role][1]}.`)),
    el("div", { class: "tiles" },
      tile("server", "Live services", rows.length - missing.length), tile("clock", "Cycles waiting", backlog), tile("globe", "Browsers open", browsers)),
    table(columns(clustered), rows, { key: (row) => `${row.role} ${row.id}`, class: "services" }),
  ];
}

function state({ isMissing, active }) {
  if (isMissing) return badge("Not running", "bad", "failed");
  return active ? badge("Live", "good", "ok") : badge("Standing by", "quiet", "paused");
}

function columns(clustered) {
  const figure = (label, name) => ({ label, class: "number", cell: (row) => row[name] > 0 && number(row[name]) });
  const name = ({ role }) => [el("strong", {}, role), el("p", { class: "hint" }, ROLES[role][0])];
  return [
    { label: "Service", class: "name", cell: name },
    { label: "State", cell: state },
    ...(clustered ? [
      { label: "Host", cell: (row) => row.host },
      { label: "Id", cell: (row) => row.id && el("span", { class: "mono muted" }, row.id) },
      figure("Work done", "done"),
      figure("Browsers", "browsers"),
    ] : []),
  ];
}
