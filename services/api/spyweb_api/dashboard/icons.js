// Line icons on a grid of 24. They only ever stand beside words, or in a control that has a label.

import { svg } from "./dom.js";

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18z";
const PATHS = {
  alert: "M12 4L2.5 20h19zM12 10v4.5M12 17.3v.1",
  back: "M15 5l-7 7 7 7",
  bell: "M6 17v-6a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10.5 21.5h3",
  "bell-off": "M6 17v-6c0-1 .2-1.8.6-2.6M9.5 5.5A6 6 0 0 1 18 11v3M16 18.5H4.5L6 17M10.5 21.5h3M3 3l18 18",
  broken: "M8.5 3h7L21 8.5v7L15.5 21h-7L3 15.5v-7zM12 7.5v5.5M12 16.3v.1",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${RING}M12 7.5V12l3 2`,
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  down: "M12 5v14M6 13l6 6 6-6",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
  failed: `${RING}M9 9l6 6M15 9l-6 6`,
  feed: "M5 5a14 14 0 0 1 14 14M5 11.5a7.5 7.5 0 0 1 7.5 7.5M5.5 18.5h.1",
  filter: "M4 7h16M7 12h10M10 17h4",
  forward: "M9 5l7 7-7 7",
  globe: `${RING}M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18`,
  image: "M4 5h16v14H4zM4 16l5-5 4 4 2.5-2.5L20 17M15.5 9h.1",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  info: `${RING}M12 11v5.5M12 7.7v.1`,
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4A8.5 8.5 0 1 0 20 14.5z",
  ok: `${RING}M8 12.3l2.8 2.8L16 9.5`,
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  paused: `${RING}M10 9v6M14 9v6`,
  play: "M7 4.5v15L19 12z",
  plus: "M12 5v14M5 12h14",
  pointer: "M5 4l5.5 16 2.5-7 7-2.5z",
  refresh: "M20 12a8 8 0 1 1-2.5-5.8L20 8.5M20 3.5v5h-5",
  search: "M11 4a7 7 0 1 0 0 14a7 7 0 0 0 0-14zM16 16l4.5 4.5",
  send: "M21 3L3 10.5l7.5 3 3 7.5zM21 3L10.5 13.5",
  server: "M4 4h16v6.5H4zM4 13.5h16V20H4zM7.5 7.3h.1M7.5 16.8h.1",
  "sign-out": "M10 4H5v16h5M10 12h11M17 8l4 4-4 4",
  sun: "M12 8a4 4 0 1 0 0 8a4 4 0 0 0 0-8zM12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  up: "M12 19V5M6 11l6-6 6 6",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
