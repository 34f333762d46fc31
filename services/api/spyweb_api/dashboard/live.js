// Keeps parts of the page in step with the API.

import { get } from "./api.js";
import { button, emptyState, loading, notice } from "./components.js";
import { el, patch } from "./dom.js";

// Replies that are slow to make are asked for less often, so an open tab never keeps SpyWeb busy.
const REST = { perWork: 10, shortest: 1000, longest: 30000 };
const PATIENCE_MS = 60000;

const parts = new Set();
let watching = false;

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const tabShown = () => new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));

/** Has every live part load again, as after the user has changed something. */
export const refreshAll = () => Promise.all([...parts].map((part) => part.refresh()));

/** Comes back at a change, or after a few seconds without one, which keeps "2 min ago" true. */
async function nextRevision(revision) {
  const reply = await get("/api/changes", { revision }, AbortSignal.timeout(PATIENCE_MS)).catch(() => ({}));
  return reply.revision;
}

async function watch() {
  let [revision, work] = [undefined, 0];
  watching = true;
  while (parts.size) {
    await pause(Math.min(Math.max(work * REST.perWork, REST.shortest), REST.longest));
    if (document.hidden) await tabShown();
    else if (parts.size) revision = await nextRevision(revision);
    const started = performance.now();
    await Promise.all([...parts].map((part) => part.loading ?? part.refresh()));
    work = performance.now() - started;
  }
  watching = false;
}

function showConnection() {
  const trouble = [...parts].find((part) => part.trouble)?.trouble;
  patch(document.getElementById("connection"),
    trouble && notice("warn", `${trouble.message} What you see may be out of date. Trying again…`));
}

export const failure = (error) => emptyState("alert", "This could not be loaded", error.message,
  button("Try again", { icon: "refresh", onclick: refreshAll }));

// Waiting does not mend a request that is itself refused.
const isRefusal = (error) => error.status >= 400 && error.status < 500;

/** Shows `render(await load(signal))` in its `element`, until `signal` aborts. */
export class Live {
  element = el("div", { class: "stack" }, loading());
  data;
  /** The load under way, if there is one. */
  loading;
  /** The error that keeps `data` out of date, if there is one. */
  trouble;
  #attempt;

  constructor(signal, load, render, renderError = failure) {
    Object.assign(this, { signal, load, render, renderError });
    if (signal.aborted) return;
    parts.add(this);
    signal.addEventListener("abort", () => {
      parts.delete(this);
      showConnection();
    });
    this.refresh();
    if (!watching) watch();
  }

  /** A load under way is dropped, as its reply may be to an older question. */
  refresh() {
    this.#attempt?.abort();
    this.#attempt = new AbortController();
    return (this.loading = this.#update(AbortSignal.any([this.signal, this.#attempt.signal])));
  }

  redraw() {
    if (this.data !== undefined) patch(this.element, this.render(this.data));
  }

  async #update(signal) {
    const { data, error } = await this.load(AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]))
      .then((data) => ({ data }), (error) => ({ error }));
    if (signal.aborted) return;
    this.loading = undefined;
    if (!error || isRefusal(error)) this.data = data;
    this.trouble = this.data !== undefined && error;
    showConnection();
    try {
      if (this.data === undefined) patch(this.element, this.renderError(error));
      else this.redraw();
    } catch (fault) {
      reportError(fault); // One part's fault must not end the updates of the others.
    }
  }
}
