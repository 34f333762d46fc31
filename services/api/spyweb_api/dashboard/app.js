// Opens the page that the address names, or the sign-in form when the gateway asks for a key.

import { gateway, saveKey } from "./api.js";
import { button, emptyState } from "./components.js";
import { fill } from "./dom.js";
import { closeDialogs } from "./overlays.js";
import { currentRoute } from "./route.js";
import { signInView } from "./sign-in.js";
import { showTopBar } from "./top-bar.js";

// A view takes `{ params, query, signal }` and returns its elements. The signal aborts when it is left.
const ROUTES = [
  [/^\/$/, "Jobs", async () => (await import("./jobs-view.js")).jobsView],
  [/^\/new$/, "New job", async () => (await import("./builder-view.js")).builderView],
  [/^\/cluster$/, "Services", async () => (await import("./cluster-view.js")).clusterView],
  [/^\/jobs\/([^/]+)(?:\/(\w+))?$/, "Job", async () => (await import("./job-view.js")).jobView],
];

const main = document.getElementById("view");
let visit = new AbortController();

function leavePage(title) {
  visit.abort();
  visit = new AbortController();
  closeDialogs();
  document.title = `${title} · SpyWeb`;
  return visit.signal;
}

const deadEnd = (title, text) => emptyState("search", title, text, button("Go to jobs", { href: "#/" }));

async function contentOf(load, match, context) {
  if (!load) return deadEnd("No such page", "The address may be mistyped.");
  try {
    const params = match.slice(1).map((part) => decodeURIComponent(part ?? ""));
    return await (await load())({ params, ...context });
  } catch (error) {
    return emptyState("alert", "This page did not load", error.message,
      button("Try again", { onclick: () => location.reload() }));
  }
}

async function openPage(byUser = true) {
  takeKeyFromLink();
  const { path, query } = currentRoute();
  const [pattern, title = "Not found", load] = ROUTES.find(([each]) => each.test(path)) ?? [];
  const signal = leavePage(title);
  showTopBar(path);
  const content = await contentOf(load, pattern?.exec(path), { query, signal });
  if (signal.aborted) return;
  const link = document.activeElement.closest(".tabs a")?.href;
  fill(main, content);
  placeFocus(link, byUser);
}

/** A tab keeps the focus. After any other move the page's start gets it, as on loading a page. */
function placeFocus(tabLink, byUser) {
  const tab = [...main.querySelectorAll(".tabs a")].find(({ href }) => href === tabLink);
  if (!tab) scrollTo(0, 0);
  (tab ?? main.querySelector("[autofocus]") ?? (byUser ? main : null))?.focus({ preventScroll: !tab });
}

function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null || !location.hash.startsWith("#key=")) return;
  saveKey(key);
  history.replaceState(null, "", location.pathname);
}

function askForKey() {
  if (main.querySelector(".sign-in")) return;
  leavePage("Sign in");
  showTopBar(null);
  fill(main, signInView(openPage));
  main.querySelector("input").focus();
}

function focusSearch(event) {
  const box = main.querySelector("input[type=search]");
  if (event.key !== "/" || !box || event.target.closest("input, textarea, select, dialog")) return;
  event.preventDefault();
  box.focus();
}

gateway.addEventListener("unauthorized", askForKey);
addEventListener("keydown", focusSearch);
addEventListener("hashchange", () => openPage());
openPage(false);
