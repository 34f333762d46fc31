// Where alerts go, and a test of each destination.

import { post } from "./api.js";
import { codeInput, failure, removeButton, withoutBlanks } from "./builder-parts.js";
import { button, field, notice, select } from "./components.js";
import { el, fill } from "./dom.js";

// Each has its name, an example of its address, and where that comes from.
const KINDS = {
  webhook: ["Webhook", "https://example.com/hook", "Each alert is posted there as JSON."],
  mail: ["Email", "mailtos://user:password@gmail.com", "Add ?smtp=mail.example.com&to=you@example.com for another server or recipient."],
  ntfy: ["ntfy", "ntfys://your-topic", "Make up a topic that is hard to guess, and subscribe to it in the ntfy app."],
  slack: ["Slack", "https://hooks.slack.com/services/…", "Paste the address of an incoming webhook."],
  discord: ["Discord", "https://discord.com/api/webhooks/…", "Paste the webhook's address from the channel's settings."],
  telegram: ["Telegram", "tgram://bot-token/chat-id", "BotFather gives you the token."],
  other: ["Other", "service://…", "Any URL that the Apprise library knows."],
};
const CHAT_WEBHOOK = /^https:\/\/(hooks\.slack\.com|discord(app)?\.com)\//i;

/** `jobConfig` gives the whole job, for the test. */
export function channelsForm(jobConfig) {
  const rows = el("div", { class: "builder-rows" });
  const results = el("div", { class: "stack", role: "status" });
  const add = button("Add another", { kind: "small", icon: "plus", onclick: () => addRow("mail").querySelector("select").focus() });

  function addRow(first) {
    const kind = select(Object.entries(KINDS).map(([value, [label]]) => [value, label]), first, { onchange: explain });
    const address = codeInput({ inputmode: "url" });
    const hint = el("p", { class: "hint" });
    const remove = removeButton("Remove this destination", () => (row.remove(), add.focus()));
    const row = el("div", { class: "builder-channel" }, field("Send to", kind), field("Destination address", address), remove, hint);
    function explain() {
      [, address.placeholder, hint.textContent] = KINDS[kind.value];
    }
    explain();
    return rows.appendChild(row);
  }

  function config() {
    const given = [...rows.children]
      .map((row) => ({ kind: row.querySelector("select").value, url: row.querySelector("input").value.trim() }))
      .filter(({ url }) => url);
    // What the address plainly is counts for more than the kind that was left selected.
    const webhook = given.find(({ kind, url }) => kind === "webhook" && /^https?:/i.test(url) && !CHAT_WEBHOOK.test(url));
    const alerts = given.filter((each) => each !== webhook).map(({ url }) => url);
    return withoutBlanks({ alerts, webhook: webhook && { url: webhook.url } });
  }

  async function test() {
    fill(results);
    try {
      fill(results, (await post("/api/builder/test-alert", { config: jobConfig() })).results.map(outcome));
    } catch (error) {
      fill(results, failure(error));
    }
  }

  addRow("webhook");
  const element = el("div", { class: "stack" }, rows,
    el("div", { class: "row" }, add, button("Send a test alert", { kind: "small", icon: "send", onclick: test })), results,
    el("p", { class: "hint" }, "With no channel here, the project's own are used. Items always appear in the dashboard."));
  return { element, config };
}

function outcome({ destination, delivered, error }) {
  const name = destination.replace(/-\w+$/, "");
  return delivered ? notice("good", `The test alert was delivered (${name}).`) : notice("bad", `The test alert failed (${name}): ${error}`);
}
