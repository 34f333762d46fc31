import { button } from "./components.js";
import { el } from "./dom.js";

/** `back` and `forward` are false where there is no such page. */
export function pager(label, back, forward) {
  // Not `disabled`, so that the keyboard's focus stays put on reaching the last page.
  const step = (name, turn) => button(name, {
    "aria-disabled": !turn,
    async onclick({ currentTarget }) {
      if (!turn) return;
      await turn();
      currentTarget.closest("nav").parentElement?.scrollIntoView();
    },
  });
  return (back || forward) && el("nav", { class: "pager row spread", "aria-label": "Pages" },
    el("span", { class: "muted" }, label), el("div", { class: "row" }, step("Previous", back), step("Next", forward)));
}

/** The way to the current page of a list whose pages each name only the next. */
export class Cursors {
  #trail = [];

  get current() {
    return this.#trail.at(-1);
  }

  reset() {
    this.#trail = [];
  }

  pager(next, refresh) {
    const turnTo = (trail) => () => {
      this.#trail = trail;
      return refresh();
    };
    return pager(`Page ${this.#trail.length + 1}`,
      this.#trail.length > 0 && turnTo(this.#trail.slice(0, -1)), next && turnTo([...this.#trail, next]));
  }
}
