// Scraped pictures. The gateway fetches them, through the gate that keeps pages from private hosts,
// so a scraped address never makes the viewer's browser call anyone.

import { jobPath, request, withQuery } from "./api.js";
import { el } from "./dom.js";
import { icon } from "./icons.js";

const LONGEST_SIDE = 480;
const MOST_KEPT = 300;
// A browser has six connections to a host, and the rest of the page needs some.
const LANES = 3;

const kept = new Map();
const lanes = Array.from({ length: LANES }, () => Promise.resolve());
let turn = 0;

function dataAddress(blob) {
  return new Promise((onload, onerror) => Object.assign(new FileReader(), { onload, onerror }).readAsDataURL(blob))
    .then((event) => event.target.result);
}

/** Only a small copy is kept, since a page of photographs would fill the memory. */
async function smallCopy(path) {
  const image = el("img", { src: await dataAddress(await (await request("GET", path)).blob()) });
  await image.decode();
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.naturalWidth, image.naturalHeight));
  const [width, height] = [image.naturalWidth, image.naturalHeight].map((side) => Math.ceil(side * scale));
  const canvas = el("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.toDataURL("image/webp");
}

function fetched(path) {
  if (!kept.has(path)) kept.set(path, smallCopy(path).catch(() => null));
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return kept.get(path);
}

/** Null if there is no picture to be had, or it is no longer wanted when its turn comes. */
function inTurn(path, isWanted) {
  const lane = turn++ % LANES;
  return kept.get(path) ?? (lanes[lane] = lanes[lane].then(() => (isWanted() ? fetched(path) : null)));
}

const inSight = new IntersectionObserver((entries) => {
  for (const entry of entries) if (entry.isIntersecting) entry.target.show();
}, { rootMargin: "300px" });

// What it shows is in a shadow tree, where the page's updates leave it alone.
customElements.define("scraped-image", class extends HTMLElement {
  #shadow = this.attachShadow({ mode: "open" });

  connectedCallback() {
    if (!this.#shadow.hasChildNodes()) this.#shadow.append(el("slot"));
    inSight.observe(this);
  }

  disconnectedCallback() {
    inSight.unobserve(this);
  }

  async show() {
    inSight.unobserve(this);
    const src = await inTurn(this.dataset.key, () => this.isConnected);
    if (src) this.#shadow.replaceChildren(el("img", { src, alt: "", part: "image" }));
  }
});

export const scrapedImage = (jobId, url) =>
  el("scraped-image", { "data-key": withQuery(jobPath(jobId, "/image"), { url }), title: url, role: "img", "aria-label": "Picture" },
    icon("image"));
