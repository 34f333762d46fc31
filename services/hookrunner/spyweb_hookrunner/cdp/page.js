// What the methods of a page run inside it. A result with `problem` makes the method fail.
(() => {
  const search = (root, selector, accepts) => {
    const direct = [...root.querySelectorAll(selector)].find(accepts);
    if (direct) return direct;
    for (const element of root.querySelectorAll("*")) {
      const inner = element.shadowRoot ?? element.contentDocument;
      const found = inner && search(inner, selector, accepts);
      if (found) return found;
    }
    return null;
  };
  const isVisible = (element) => {
    const { width, height } = element.getBoundingClientRect();
    return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
  };
  const find = (selector) => search(document, selector, isVisible) ?? search(document, selector, Boolean);
  const root = () => document.scrollingElement ?? document.documentElement;
  const scrollDown = (step) =>
    scrollBy({ top: step ?? Math.max(250, innerHeight * 0.8), behavior: "instant" });
  const state = () => ({
    url: location.href,
    readyState: document.readyState,
    scrollY: Math.round(scrollY),
    scrollHeight: root()?.scrollHeight ?? 0,
  });

  const checked = (action) => (selector, ...rest) => {
    try {
      if (selector !== null) document.createDocumentFragment().querySelector(selector);
    } catch {
      return { problem: `not a CSS selector: ${selector}` };
    }
    return action(selector, ...rest);
  };
  const onElement = (action) => checked((selector, ...rest) => {
    const element = find(selector);
    if (!element) return { problem: `no element matches ${selector}` };
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    return action(element, ...rest) ?? true;
  });

  return {
    state,
    content: () => document.documentElement?.outerHTML ?? "",
    look: checked((selector, mustShow, scrolls) => {
      const element = find(selector);
      if (!element || (mustShow && !isVisible(element))) return scrolls ? scrollDown() && null : null;
      const text = [...(element.innerText ?? element.textContent).trim()].slice(0, 200).join("");
      return { found: true, visible: isVisible(element), tagName: element.tagName, text, ...state() };
    }),
    click: onElement((element) => {
      if (element.click) element.click();
      else element.dispatchEvent(new MouseEvent("click", { bubbles: true, composed: true }));
    }),
    centre: onElement((element) => {
      if (!isVisible(element)) return { problem: "the element is not visible" };
      const box = element.getBoundingClientRect();
      let [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      for (let view = element.ownerDocument.defaultView; view.frameElement; view = view.parent) {
        const frame = view.frameElement, edge = frame.getBoundingClientRect();
        [x, y] = [x + edge.x + frame.clientLeft, y + edge.y + frame.clientTop];
      }
      return { x, y };
    }),
    select: onElement((element) => {
      if (element.select) element.select();
      else element.ownerDocument.getSelection().selectAllChildren(element);
    }),
    fill: onElement((element, text) => {
      element.focus();
      if (element.isContentEditable) element.textContent = text;
      else if (!("value" in element)) return { problem: "the element takes no text" };
      // Past the element's own setter, with which React hides a change from itself.
      else Reflect.set(Object.getPrototypeOf(element), "value", text, element);
      for (const name of ["input", "change"]) {
        element.dispatchEvent(new Event(name, { bubbles: true, composed: true }));
      }
    }),
    position: checked((selector) => ({
      found: selector !== null && find(selector) !== null,
      atBottom: scrollY + innerHeight >= root().scrollHeight - 2,
      height: root().scrollHeight,
    })),
    scrollDown: (step) => { scrollDown(step); },
  };
})();
