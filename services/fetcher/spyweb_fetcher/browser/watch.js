// Runs before a page's own scripts, and tells what may yet change the page's items.
(() => {
  const NEAR_MS = 3000;
  const timers = new Map();
  const channels = new Set();
  let frameRequestedAt = -Infinity;
  const workers = new Set();
  let left = false;
  const nextFrame = window.requestAnimationFrame.bind(window);

  // A proxy still looks native to the page.
  const spy = (name, trap) => { if (window[name]) window[name] = new Proxy(window[name], trap); };
  spy("setTimeout", {
    apply(set, self, [callback, ms, ...rest]) {
      if (left) return 0;
      if (typeof callback !== "function") return set(callback, ms, ...rest);
      const id = set((...given) => { timers.delete(id); callback.apply(window, given); }, ms, ...rest);
      timers.set(id, Number(ms) || 0);
      return id;
    },
  });
  spy("setInterval", {
    apply(set, self, given) {
      if (left) return 0;
      const id = set(...given);
      timers.set(id, Number(given[1]) || 0);
      return id;
    },
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    spy(name, { apply(clear, self, [id]) { timers.delete(id); return clear(id); } });
  }
  spy("requestAnimationFrame", {
    apply(request, self, given) {
      frameRequestedAt = performance.now();
      return left ? 0 : request(...given);
    },
  });
  for (const [name, made] of Object.entries({ WebSocket: channels, EventSource: channels, Worker: workers })) {
    spy(name, {
      construct(...given) {
        const each = Reflect.construct(...given);
        made.add(each);
        return each;
      },
    });
  }

  // Null for a selector that only the extractor understands, such as a JSON path.
  const all = (selector) => {
    try {
      const throughBody = selector.replace(/>\s*tr(?![\w-])/gi, "> tbody > tr");
      return [...document.querySelectorAll(`${selector}, ${throughBody}`)];
    } catch {
      return null;
    }
  };

  const digest = (elements) => {
    let hash = 0;
    for (const { outerHTML } of elements) {
      for (let at = 0; at < outerHTML.length; at++) hash = (hash * 31 + outerHTML.charCodeAt(at)) | 0;
    }
    return hash;
  };

  const look = (itemSelector, waitFor) => {
    if (left) return null;
    const items = all(itemSelector);
    const awaited = waitFor ? all(waitFor) : items;
    const watched = items ?? [document.documentElement].filter(Boolean);
    const listening = workers.size > 0 || [...channels].some((each) => each.readyState < each.CLOSED);
    const animating = performance.now() - frameRequestedAt < 100;
    const refreshes = document.querySelector("meta[http-equiv=refresh i]") !== null;
    return {
      loaded: document.readyState !== "loading",
      valid: !waitFor || awaited !== null,
      found: awaited?.length !== 0 && items?.length !== 0,
      count: watched.length,
      digest: digest(watched),
      busy: listening || animating || [...timers.values()].some((ms) => ms <= NEAR_MS),
      alive: listening || animating || refreshes || timers.size > 0,
    };
  };

  // Two frames later, the page's scroll listeners and intersection observers have run.
  const scroll = async (itemSelector) => {
    const frames = () => new Promise((done) => nextFrame(() => nextFrame(done)));
    const last = all(itemSelector)?.at(-1);
    last?.scrollIntoView({ block: "end", behavior: "instant" });
    await frames();
    for (let box = last; box; box = box.parentElement) box.scrollTo({ top: 1e9, behavior: "instant" });
    window.scrollTo({ top: 1e9, behavior: "instant" });
    await frames();
  };

  // The extractor's parser runs no scripts, so it would take what <noscript> holds for content.
  const content = () => {
    for (const element of document.querySelectorAll("noscript")) element.remove();
    const doctype = document.compatMode === "CSS1Compat" ? "<!doctype html>" : "";
    const html = doctype + (document.documentElement?.outerHTML ?? "");
    return { url: location.href, html: html.toWellFormed() };
  };

  // Ends the page where it is. Going to about:blank instead would cost a new process each time.
  const leave = () => {
    left = true;
    for (const id of timers.keys()) clearTimeout(id);
    for (const channel of channels) channel.close();
    for (const worker of workers) worker.terminate();
    document.open();  // Drops the DOM and every listener.
    document.close();
    stop();
    sessionStorage.clear();
    window.name = "";
    return true;
  };

  Object.defineProperty(window, Symbol.for("spyweb"), { value: { look, scroll, content, leave } });
})();
