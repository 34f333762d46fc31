// Shows a page copy in a frame that runs no script and loads nothing, and reports clicks on it.

import { el } from "./dom.js";

const POLICY = "default-src 'none'; img-src data:; form-action 'none'; base-uri 'none'";
const BLANK_PAGE = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}"><body>`;
// What a browser would have done for the elements that the copy has replaced or disarmed.
const DEFAULTS = ":where(html) { background: #fff } :where(a) { color: #1a0dab; text-decoration: underline } :where(was-form) { display: block }";
const MARKS = `
  html, body { overflow: visible !important; opacity: 1 !important; visibility: visible !important }
  * { cursor: pointer !important; animation: none !important; transition: none !important; pointer-events: auto !important }
  ::before, ::after { pointer-events: none !important }
  img { opacity: 1 !important }
  [spyweb-item] { outline: 2px solid #2456d6 !important; outline-offset: -1px !important }
  [spyweb-field] { box-shadow: inset 0 0 0 999px #2456d629 !important }
  [spyweb-cursor] { outline: 2px dashed #d9480f !important; outline-offset: -1px !important }`;
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10 };

/** `onPick` gets an element's path from the body, and the element. */
export function pageCopy(data, onPick) {
  // Its origin is ours so that we can fill it and see its clicks. Without allow-scripts it cannot use that.
  const frame = el("iframe", { sandbox: "allow-same-origin", srcdoc: BLANK_PAGE, title: "Copy of the page", tabindex: -1, onload });
  const spoken = el("span", { class: "visually-hidden", "aria-live": "polite" });
  const element = el("div", { class: "builder-frame", tabindex: 0, role: "application", "aria-label": "Copy of the page", onkeydown }, frame, spoken);
  let stops = [];
  let cursor;

  function onload() {
    const page = frame.contentDocument;
    stops = build(page, data).filter(isStop);
    page.addEventListener("mouseover", ({ target }) => point(target));
    page.addEventListener("keydown", onkeydown);
    page.addEventListener("click", (event) => {
      event.preventDefault();
      pick(event.target);
    });
  }

  function point(target) {
    cursor?.removeAttribute("spyweb-cursor");
    cursor = target.closest("body *");
    cursor?.setAttribute("spyweb-cursor", "");
  }

  function pick(target) {
    if (target?.closest("body *")) onPick(pathOf(target), target);
  }

  function onkeydown(event) {
    if (event.key === "Enter") return pick(cursor);
    if (!(event.key in STEPS) || !stops.length) return;
    event.preventDefault();
    point(stops[Math.max(0, Math.min(stops.indexOf(cursor) + STEPS[event.key], stops.length - 1))]);
    cursor.scrollIntoView({ block: "nearest" });
    spoken.textContent = cursor.alt ?? cursor.textContent.slice(0, 200);
  }

  function mark(selector, fieldSelectors) {
    const page = frame.contentDocument;
    const items = page ? matches(page, selector) : [];
    const fields = items.flatMap((item) => fieldSelectors.flatMap((each) => matches(item, each).slice(0, 1)));
    for (const [name, marked] of [["spyweb-item", items], ["spyweb-field", fields]]) {
      for (const old of page?.querySelectorAll(`[${name}]`) ?? []) old.removeAttribute(name);
      for (const each of marked) each.setAttribute(name, "");
    }
  }

  return { element, mark, isInItem: (target) => target.closest("[spyweb-item]") !== null };
}

function matches(scope, selector) {
  try {
    return [...scope.querySelectorAll(selector.replace(/(?<![\w.#-])form(?![\w-])/g, "was-form"))];
  } catch {
    return []; // Half typed, or known only to the extractor.
  }
}

function pathOf(element) {
  const parent = element.parentElement;
  return element.localName === "body" ? [] : [...pathOf(parent), [...parent.children].indexOf(element)];
}

/** Styles go through the CSS object model, which the dashboard's policy allows where it forbids inline ones. */
function build(page, { nodes, styles, images, root_attributes }) {
  page.adoptedStyleSheets = [DEFAULTS, ...styles, MARKS].map((css) => {
    const sheet = new page.defaultView.CSSStyleSheet();
    sheet.replaceSync(css.replace(/:(any-)?link\b/g, ":not(b)"));
    return sheet;
  });
  dress(page.documentElement, { attributes: root_attributes });
  const made = [];
  for (const node of nodes) {
    const next = node.tag ? dress(page.createElement(node.tag), node) : page.createTextNode(node.text ?? "");
    if (images[node.image]) next.src = images[node.image];
    made[node.parent]?.append(next);
    made.push(next);
  }
  if (made[0].localName === "body") page.body = made[0];
  const elements = [...page.body.querySelectorAll("*")];
  // Cookie banners and the like, which no script will now take away.
  const overlays = elements.filter((each) => isOverlay(each, page));
  for (const overlay of overlays) overlay.style.setProperty("display", "none", "important");
  return elements;
}

function dress(element, { attributes = {}, style }) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (style) element.style.cssText = style;
  return element;
}

const isOverlay = (element, page) =>
  page.defaultView.getComputedStyle(element).position === "fixed" && !element.querySelector("main, h1, article");

const isStop = (element) =>
  (element.localName === "img" || [...element.childNodes].some((node) => node.data?.trim())) && element.checkVisibility();
