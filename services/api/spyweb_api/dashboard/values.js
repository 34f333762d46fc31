// Scraped values, which are text unless they are plainly a web address.

import { el } from "./dom.js";

export function webAddress(value) {
  return /^https?:\/\/\S+$/i.test(value) && URL.canParse(value) ? new URL(value) : null;
}

/** Shows the host that the link really leads to, whatever stands before an `@`. */
export function shortAddress(url) {
  return url.host.replace(/^www\./, "") + (url.pathname + url.search).replace(/^\/$/, "");
}

/** An error begins with its page's address, which pushes the cause out of a short line. */
export const withoutAddress = (error) => error.replace(/(^|\. )https?:\/\/\S+: /, "$1");

export function linkOrText(value, label) {
  const url = webAddress(value);
  if (!url) return label ?? value;
  const attributes = { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" };
  return el("a", { class: label ? undefined : "address", ...attributes }, label ?? shortAddress(url));
}
