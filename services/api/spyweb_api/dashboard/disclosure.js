import { el } from "./dom.js";
import { icon } from "./icons.js";

/** A line of a `.list` that opens: a badge, a sentence and a time, above `content`. */
export const disclosure = (key, [state, sentence, time], content, open = false) =>
  el("details", { "data-key": key, open },
    el("summary", {}, icon("forward"), el("span", { class: "state" }, state), " ",
      el("span", { class: "sentence" }, sentence), " ", el("span", { class: "when" }, time)),
    el("div", { class: "stack" }, content));
