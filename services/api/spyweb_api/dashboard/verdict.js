// Says in one sentence why a cycle did or did not end in an alert.

import { number, plural } from "./format.js";
import { withoutAddress } from "./values.js";

const items = (count) => plural(count, "item");
const silent = (why, label = "No alert") => ({ label, tone: "quiet", icon: "bell-off", why });
const warning = (label, why) => ({ label, tone: "warn", icon: "alert", why });

/** The last task of a round visits no page. It reports the items that have gone. */
export const endsRound = (cycle) => cycle.stages[0]?.[0] === "store";

/** Conditions drop an item before it is stored if its job has no key, and afterwards if it has. */
export function unreported(cycle) {
  const unstored = Math.min(cycle.dropped_by_conditions, Math.max(0, cycle.kept - cycle.already_seen - cycle.stored));
  const stored = cycle.dropped_by_conditions - unstored;
  return { unstored, stored, baseline: Math.max(0, cycle.stored - stored - cycle.new) };
}

/** `delivery` maps the keys of alerts to their states. */
export function verdict(cycle, delivery) {
  if (cycle.error) return { label: "Failed", tone: "bad", icon: "failed", why: withoutAddress(cycle.error) };
  const outcome = cycle.new ? ofNews(cycle, cycle.alerts.map((key) => delivery[key])) : ofSilence(cycle);
  if (!cycle.warning) return outcome;
  return warning("Warning", cycle.new ? `${outcome.why} ${withoutAddress(cycle.warning)}` : withoutAddress(cycle.warning));
}

function ofNews(cycle, states) {
  const found = `${items(cycle.new)} to report${endsRound(cycle) ? " at the round's end" : ""}`;
  if (!states.length) return silent(`${found}, but no channel or webhook took the alert.`, "Not sent");
  if (states.includes("rejected")) return warning("Rejected", `${found}, but the receiver refused the alert.`);
  if (states.includes("held")) return warning("Held", `${found}, but the alert waits for the before_webhook hook.`);
  if (states.includes("pending")) return { label: "Sending", tone: "info", icon: "clock", why: `${found}. The alert has not arrived yet.` };
  if (states.includes("delivered")) return { label: "Alerted", tone: "good", icon: "bell", why: `${found}, and the alert was delivered.` };
  if (states.includes("discarded")) return silent(`${found}, but the alert was discarded.`, "Not sent");
  return { label: "Alerted", tone: "quiet", icon: "bell", why: `${found}. The alert is no longer in the log.` };
}

function ofSilence(cycle) {
  const { unstored, baseline } = unreported(cycle);
  const stored = `${plural(cycle.stored, "record")} stored`;
  if (baseline) return silent(`${stored} as a baseline, since the job's first run is silent.`);
  if (cycle.stored) return silent(`${stored}, but the job's events or conditions ruled out an alert.`);
  if (cycle.unchanged) return silent("The page has not changed since the last visit.");
  const losses = [
    [cycle.dropped_by_keywords, "had none of the keywords"],
    [cycle.dropped_by_hooks, "dropped by hooks"],
    [unstored, "did not meet the conditions"],
    [cycle.already_seen, "already seen"],
  ].filter(([count]) => count).map(([count, what]) => `${number(count)} ${what}`);
  if (losses.length) return silent(`${items(cycle.matched)} on the page: ${losses.join(", ")}.`);
  const [lastStage = ""] = cycle.stages.at(-1) ?? [];
  if (/^(before|after|override)_/.test(lastStage)) return silent(`The ${lastStage} hook ended the cycle.`);
  return silent(cycle.matched ? `${items(cycle.matched)} on the page, and nothing new.` : "No item was found on the page.");
}
