// The part of the address after `#` names the page, and holds what it is filtered by.

import { withQuery } from "./api.js";

export function currentRoute() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { path: path || "/", query: new URLSearchParams(query) };
}

export const jobLink = (id, tab = "", query = {}) =>
  withQuery(`#/jobs/${encodeURIComponent(id)}${tab && `/${tab}`}`, query);

export function go(link) {
  location.hash = link;
}

/** Notes a page's state in its address, without opening the page anew. */
export function remember(query) {
  history.replaceState(null, "", withQuery(`#${currentRoute().path}`, query));
}
