// Builds elements from data. Text only ever becomes text nodes, so a page's markup stays text.

const SVG = "http://www.w3.org/2000/svg";
const handlersOf = new WeakMap();

const nodesOf = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  const handlers = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) handlers[name] = value;
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  handlersOf.set(Object.assign(element, handlers), handlers);
  element.append(...nodesOf(children));
  return element;
}

/** `el("a", { href, onclick }, "text", child, [more], condition && child)` */
export const el = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS(SVG, tag), attributes, children);

/** Replaces what `target` holds. */
export const fill = (target, ...children) => target.replaceChildren(...nodesOf(children));

/**
 * Like `fill`, but changes only what differs, which keeps focus, selected text, typed input and
 * open details. Siblings that come and go need a `data-key`. The elements passed in may be thrown
 * away, so their handlers should use `event.currentTarget`.
 */
export function patch(target, ...children) {
  const focused = document.activeElement;
  patchChildren(target, el("div", {}, children));
  // Moving an element takes its focus away.
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

const kindOf = (node) => `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0] ?? ""}`;

function patchChildren(target, fresh) {
  const spare = Map.groupBy(target.childNodes, kindOf);
  const wanted = [...fresh.childNodes].map((node) => {
    const old = spare.get(kindOf(node))?.shift();
    return old ? patchNode(old, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = target.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else target.insertBefore(node, next);
  }
}

function patchNode(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  patchAttributes(old, fresh);
  for (const name of Object.keys(handlersOf.get(old) ?? {})) old[name] = null;
  handlersOf.set(Object.assign(old, handlersOf.get(fresh)), handlersOf.get(fresh));
  patchChildren(old, fresh);
  return old;
}

// These follow what the user did, and not the data.
const USERS_OWN = new Set(["open", "aria-busy"]);

function patchAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !USERS_OWN.has(name)) old.removeAttribute(name);
  }
  // Once clicked, a box no longer follows its attribute.
  if (old.type === "checkbox") old.checked = fresh.checked;
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !USERS_OWN.has(name)) old.setAttribute(name, value);
  }
}

/** Calls `action` once calls have stopped for a moment, as while typing. */
export function debounced(action, milliseconds = 250) {
  let timer;
  return (...details) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...details);
  };
}
