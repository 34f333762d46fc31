// What several of the builder's forms are made of.

import { button, notice } from "./components.js";
import { el } from "./dom.js";

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");

/** A message that starts with a config key keeps its spelling. */
export const failure = ({ message }, ...more) =>
  el("div", { role: "alert" }, notice("bad", /^[\w.[\]]+: /.test(message) ? message : sentence(message), more));

export const removeButton = (label, onclick) => button(label, { kind: "ghost icon-only", icon: "close", onclick });

export const codeInput = (attributes) =>
  el("input", { class: "mono", spellcheck: "false", autocapitalize: "off", autocomplete: "off", ...attributes });

/** Leaves out the keys that are blank, so that the job's file says only what was chosen. */
export const withoutBlanks = (keys) =>
  Object.fromEntries(Object.entries(keys).filter(([, value]) => value && value.length !== 0));
